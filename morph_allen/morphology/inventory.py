"""Everything that a model has a number for: characters, affixes, words, lemmas, labels, bundles and endings."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

from morph_allen.corpus.sentence import BLANK, LEMMA
from morph_allen.morphology.casing import CASINGS, Casing, has_dotted_i
from morph_allen.morphology.edits import Ending, common_endings
from morph_allen.morphology.forms import clipped, is_learnable
from morph_allen.morphology.patterns import BundleIndex
from morph_allen.morphology.schemes import EMPTY_BUNDLE, Scheme, column_of, labels_of, scheme_named
from morph_allen.morphology.treebank import Example, Treebank

AFFIX_LENGTHS = range(1, 7)
_MOST_AFFIXES = 40_000


@dataclass(frozen=True)
class Inventory:
    """Lists run from the commonest entry to the rarest. Words and affixes are in lower case.

    `columns` are the CoNLL-U columns that the first treebank annotates, and so those that can be predicted.
    `alphabet` has the characters that forms are folded to. `lemmas_of_marks` is for the quotation marks and dashes
    that it makes alike, where the treebank gives them different lemmas.
    The first `num_trained_lemmas` of `lemmas` occur in training; the rest only in held-out sentences.
    """

    scheme_name: str
    columns: list[int]
    treebanks: list[str]
    dotted_i: bool
    decomposed: bool
    alphabet: str
    lemmas_of_marks: dict[str, str]
    characters: list[str]
    prefixes: list[str]
    prefix_counts: list[int]
    suffixes: list[str]
    suffix_counts: list[int]
    words: list[str]
    word_counts: list[int]
    lemmas: list[str]
    num_trained_lemmas: int
    labels: list[str]
    bundles: list[str]
    labels_by_treebank: list[list[str]]
    endings: list[Ending]

    @cached_property
    def scheme(self) -> Scheme:
        return scheme_named(self.scheme_name)

    @cached_property
    def casing(self) -> Casing:
        return Casing(self.dotted_i)

    @cached_property
    def bundle_index(self) -> BundleIndex:
        return BundleIndex(self.bundles, self.scheme)

    @classmethod
    def of(
        cls,
        treebanks: list[Treebank],
        scheme: Scheme,
        untrained: Sequence[Example] = (),
        is_known: Callable[[str], bool] = bool,
    ) -> "Inventory":
        """The first treebank is the target; the others are donors. `untrained` sentences only add their lemmas.

        A word that is not `is_known` gets no id of its own, but its affixes count.
        """
        examples = [example for treebank in treebanks for example in treebank.examples]
        forms = [form for example in examples for form in clipped(example.forms)]
        dotted_i = has_dotted_i(form for example in treebanks[0].examples for form in example.forms)
        casing = Casing(dotted_i)
        words = Counter(map(casing.lower, clipped(_taught_forms(examples))))
        prefixes = _affixes(words, [slice(length) for length in AFFIX_LENGTHS])
        suffixes = _affixes(words, [slice(-length, None) for length in AFFIX_LENGTHS])
        words = Counter({word: count for word, count in words.items() if is_known(word)})
        spelt = _ranked(lemma for example in examples for lemma in example.lemmas)
        attested = (example for treebank in treebanks if not treebank.is_guessed for example in treebank.examples)
        lemmas = _ranked(lemma for example in attested for lemma in example.lemmas)
        untrained_lemmas = _ranked(lemma for example in untrained for lemma in example.lemmas)
        bundles = _ranked(bundle for example in examples for bundle in example.bundles) or [EMPTY_BUNDLE]
        # A dictionary has no whole bundles, and speaks of the target's.
        labels = [_labels_in(treebank) or _labels_in(treebanks[0]) for treebank in treebanks]
        spellings = [casing.apply(case, form) for form in dict.fromkeys(forms) for case in CASINGS]
        pairs = dict.fromkeys(pair for e in examples for pair in zip(e.tokens or e.forms, e.lemmas, strict=True))
        has_lemmas = any(lemma not in (None, BLANK) for example in treebanks[0].examples for lemma in example.lemmas)
        return cls(
            scheme_name=scheme.name,
            columns=[LEMMA] * has_lemmas + sorted(set(map(column_of, labels[0]))),
            treebanks=_distinct_names(treebanks),
            dotted_i=dotted_i,
            decomposed=treebanks[0].decomposed,
            alphabet=treebanks[0].alphabet,
            lemmas_of_marks=_lemmas_of_marks(treebanks[0]),
            characters=_ranked("".join(spellings + spelt)),
            prefixes=list(prefixes),
            prefix_counts=list(prefixes.values()),
            suffixes=list(suffixes),
            suffix_counts=list(suffixes.values()),
            words=[word for word, _ in words.most_common()],
            word_counts=[count for _, count in words.most_common()],
            lemmas=list(dict.fromkeys(lemmas + untrained_lemmas)),
            num_trained_lemmas=len(lemmas),
            labels=_ranked(label for own in labels for label in own),
            bundles=bundles,
            labels_by_treebank=labels,
            endings=common_endings([(f, lemma) for f, lemma in pairs if lemma and is_learnable(f, lemma)], casing),
        )


def _taught_forms(examples: list[Example]) -> list[str]:
    """The forms that have tags. Any other stays unknown, since nothing would teach its vectors what it means."""
    tagged = [
        form
        for example in examples
        for form, bundle, pattern in zip(example.forms, example.bundles, example.patterns or repeat(None), strict=False)
        if bundle is not None or pattern
    ]
    return tagged or [form for example in examples for form in example.forms]


def _lemmas_of_marks(treebank: Treebank) -> dict[str, str]:
    lemmas: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for sentence, example in zip(treebank.sentences, treebank.examples, strict=False):
        for typed, folded, lemma in zip(sentence.forms, example.forms, example.lemmas, strict=True):
            if lemma and not any(map(str.isalnum, typed)):
                lemmas[folded][typed][lemma] += 1
    groups = [{typed: own.most_common(1)[0][0] for typed, own in group.items()} for group in lemmas.values()]
    return {typed: lemma for group in groups if len(set(group.values())) > 1 for typed, lemma in group.items()}


def _ranked(items: Iterable[str | None]) -> list[str]:
    return [item for item, _ in Counter(items).most_common() if item is not None]


def _affixes(words: Counter[str], parts: list[slice]) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for word, count in words.items():
        for part in parts[: len(word)]:
            counts[word[part]] += count
    return dict(counts.most_common(_MOST_AFFIXES))


def _labels_in(treebank: Treebank) -> list[str]:
    bundles = _ranked(bundle for example in treebank.examples for bundle in example.bundles)
    return _ranked(label for bundle in bundles for label in labels_of(bundle))


def _distinct_names(treebanks: list[Treebank]) -> list[str]:
    names = [treebank.name for treebank in treebanks]
    return [f"{name}-{index + 1}" if name in names[:index] else name for index, name in enumerate(names)]
