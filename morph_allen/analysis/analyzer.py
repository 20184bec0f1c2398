"""The one path from words to analyses. Validation, the Predictor, `annotate` and the server all take it."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, repeat
from numbers import Integral
from typing import Any, Protocol

from morph_allen.analysis.analyses import Analyses, by_sentence
from morph_allen.analysis.word import Word
from morph_allen.archive.manifest import Manifest
from morph_allen.archive.members import damage_reported
from morph_allen.corpus import limits
from morph_allen.corpus.sentence import Sentence
from morph_allen.decoding.candidates import CandidateFinder
from morph_allen.decoding.preparation import Preparation, Prepared
from morph_allen.decoding.queries import Queries
from morph_allen.errors import InputError, unknown_name
from morph_allen.files.paths import PathLike
from morph_allen.files.reading import Block
from morph_allen.morphology.givens import NOTHING_GIVEN, Given, narrowed
from morph_allen.morphology.user_lexicon import read_user_lexicon
from morph_allen.network.batching import chunks
from morph_allen.network.protocol import Network, predicted_columns
from morph_allen.splitting.labels import Labeller
from morph_allen.splitting.learned import LearnedLabeller
from morph_allen.splitting.passages import LONGEST_PASSAGE, passages
from morph_allen.splitting.rules import RuleLabeller
from morph_allen.splitting.sentences import offsets_of, sentences_of
from morph_allen.splitting.splitter import Splitter

MOST_ANALYSES = 20
_CHUNK_WORDS = 16_000


class Origin(Protocol):
    def archive(self) -> bytes: ...

    def reopening(self) -> tuple[Callable[..., "Analyzer"], tuple[Any, ...]]:
        """A function that opens the model anew, and its arguments."""


class Analyzer:
    """Gives each word of a sentence its lemma and features. One Analyzer is safe to share between threads.

    `treebank` chooses whose conventions to follow, for a model that was trained on several. `lexicon` is the
    path of the user's own entries. `origin` says how to open the model again, which is how an Analyzer is pickled.
    """

    def __init__(
        self,
        network: Network,
        manifest: Manifest,
        treebank: str | None = None,
        lexicon: PathLike | None = None,
        origin: Origin | None = None,
        splitter_files: Mapping[str, bytes] | None = None,
    ) -> None:
        inventory = manifest.inventory
        if treebank is not None and treebank not in inventory.treebanks:
            raise unknown_name("treebank", treebank, inventory.treebanks)
        self.network = network
        self.origin = origin
        self.splitter_files = splitter_files
        self.manifest = manifest
        self.scheme = inventory.scheme
        self.treebank = inventory.treebanks.index(treebank) if treebank else 0
        self.lexicon = manifest.lexicons[self.treebank]
        self.columns = predicted_columns(network, inventory)
        self._prepare = Preparation(inventory, self.lexicon, manifest.settings)
        self._user_lexicon: dict[str, list[Given]] = {}
        entries = read_user_lexicon(lexicon, self.scheme, set(inventory.labels)) if lexicon else {}
        for form, own in zip(self._prepare.fold(entries), entries.values(), strict=True):
            self._user_lexicon.setdefault(form, []).extend(own)
        self._find = CandidateFinder(
            network, inventory, self.lexicon, self._prepare.recaser, manifest.settings, self.treebank
        )
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        if self.origin is None:
            raise TypeError("only an Analyzer that morph_allen.load opened can be pickled.")
        return *self.origin.reopening(), {"_user_lexicon": self._user_lexicon}

    def analyze(self, words: Sequence[str], top: int = 1) -> list[Word]:
        """Analyses one sentence. With `top` above 1, each word also has up to `top - 1` alternatives."""
        return next(self.analyze_many([words], top))

    def analyze_many(self, sentences: Iterable[Sequence[str]], top: int = 1) -> Iterator[list[Word]]:
        """Analyses sentences lazily, in batches, and yields them in order."""
        check_top(top)
        if not isinstance(sentences, Iterable):
            raise InputError(f"expected sentences, each a list of words, found {type(sentences).__name__}.")
        for chunk in chunks(map(limits.checked_copy, sentences), _CHUNK_WORDS):
            yield from self.analyze_batch(chunk, top=top)

    def analyze_text(self, text: str, top: int = 1) -> list[list[Word]]:
        """Splits raw text into sentences and words, and analyses them."""
        check_top(top)
        return [
            words
            for chunk in chunks(self.sentences_in(text), _CHUNK_WORDS, lambda own: len(own.words))
            for words in self.analyze_split(chunk, top)
        ]

    def sentences_in(self, text: str, document: str = "text") -> Iterator[Sentence]:
        """Splits raw text, and leaves it unanalysed."""
        limits.check_text(text)
        whole = Block(document, 1, 0, "")
        parts = (
            whole._replace(text=text[start : start + LONGEST_PASSAGE]) for start in range(0, len(text), LONGEST_PASSAGE)
        )
        for passage in passages(parts, self.splitter):
            yield from sentences_of(passage, self.splitter, document)

    def analyze_split(self, sentences: list[Sentence], top: int = 1) -> list[list[Word]]:
        """Analyses sentences that were split from text. Each word has the offsets of its token."""
        analyses = self.analyze_batch([sentence.forms_as_read() for sentence in sentences], top)
        return [
            [
                word.at(form, offsets)
                for word, form, offsets in zip(words, sentence.forms, offsets_of(sentence), strict=True)
            ]
            for sentence, words in zip(sentences, analyses, strict=True)
        ]

    @cached_property
    def splitter(self) -> Splitter:
        """Opened on first use, so that CoNLL-U does not wait for it."""
        labeller: Labeller = RuleLabeller(self.manifest.text_rules, self._prepare.fold)
        if self.splitter_files:
            with damage_reported("the model's splitter", Exception):
                labeller = LearnedLabeller.from_files(self.splitter_files, self.network.transformer)
        casing = self.manifest.inventory.casing
        return Splitter(labeller, casing, lambda form: form in self.lexicon or casing.lower(form) in self.lexicon)

    def analyze_batch(self, sentences: Sequence[Sequence[str]], top: int = 1) -> list[list[Word]]:
        """Analyses checked sentences all at once."""
        lengths = list(map(len, sentences))
        return by_sentence(self.analyze_flat(list(chain.from_iterable(sentences)), lengths, top=top), lengths)

    def analyze_flat(
        self,
        written: list[str],
        lengths: list[int],
        existing: Sequence[Given] = (),
        top: int = 1,
        read: list[str] | None = None,
        with_confidence: bool = True,
    ) -> Analyses | None:
        """Analyses the words of all sentences, if any. `existing` is empty, or has what is given for each.

        `read` has the forms to analyse, where they are not the `written` ones. It is faster without confidences,
        and then the result has only `lemmas`, `bundles` and `tags`.
        """
        check_top(top)
        if not written:
            return None
        prepared = self._prepare(read or written, lengths)
        queries = self._queries(prepared, existing)
        with self._lock:
            found = self._find(prepared, lengths, queries, top, only_best=top == 1 and not with_confidence)
        analyses = Analyses(written, prepared, found.candidates, self.network, self.manifest, self.lexicon)
        if found.alternatives:
            analyses.add_alternatives(found.alternatives, top)
        return analyses

    def _queries(self, prepared: Prepared, existing: Sequence[Given]) -> Queries | None:
        if not self._user_lexicon:
            return Queries([(given,) for given in existing]) if existing else None
        listed, lowered = self._user_lexicon.get, self.manifest.inventory.casing.lower_all(prepared.folded)
        entries = [
            listed(own) or listed(recased) or listed(lower) or (NOTHING_GIVEN,)
            for own, recased, lower in zip(prepared.folded, prepared.forms, lowered, strict=True)
        ]
        if existing:
            return Queries(list(map(narrowed, existing, entries, repeat(self.scheme))))
        return Queries(entries)


def check_top(top: object) -> None:
    if isinstance(top, bool) or not isinstance(top, Integral) or not 1 <= int(top) <= MOST_ANALYSES:
        raise InputError(f"'top' must be a whole number from 1 to {MOST_ANALYSES}, not {top!r:.20}.")
