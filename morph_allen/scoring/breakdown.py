"""Where the errors are: by kind of word, by feature, and the commonest confusions."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from more_itertools import split_at

from morph_allen.corpus.sentence import FEATS, FORM, ID, LEMMA, UPOS, Row
from morph_allen.morphology.forms import normalised
from morph_allen.morphology.schemes import UD, Scheme
from morph_allen.scoring.alignment import Stretch
from morph_allen.scoring.metrics import lemma_matches, scored_features, scored_pairs

KINDS = SEEN, AMBIGUOUS, UNSEEN = ("seen, with one bundle", "seen, ambiguous", "unseen")

_EXAMPLES = 2
_CONTEXT = 4
_SENTENCE_ENDS = {True: "the sentence ends", False: "the sentence goes on"}


class InContext(NamedTuple):
    before: str
    form: str
    after: str


@dataclass
class Confusion:
    count: int = 0
    examples: list[InContext] = field(default_factory=list)


class Breakdown:
    """`bundle_counts` says how many bundles each form has in training. Without it there are no kinds of word."""

    def __init__(self, scheme: Scheme, bundle_counts: Mapping[str, int] | None) -> None:
        self._scheme = scheme
        self._bundle_counts = bundle_counts
        # Each holds `words`, and how many have the right `lemma` and the right `bundle`.
        self.kinds: dict[str, Counter[str]] = {kind: Counter() for kind in (*KINDS, "all")}
        # Each holds how often the feature is in the `gold`, is `predicted`, and is `right`.
        self.features: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.bundle_confusions: defaultdict[tuple[frozenset[str], frozenset[str]], Confusion] = defaultdict(Confusion)
        self.splitting_confusions: defaultdict[tuple[str, str], Confusion] = defaultdict(Confusion)
        self.lemma_confusions: defaultdict[tuple[str, str], Confusion] = defaultdict(Confusion)

    def add(self, stretch: Stretch) -> None:
        rows = [row for sentence in stretch.gold for row in sentence.rows if len(row) > 1]
        rows = [row for row in rows if self._scheme is not UD or row[ID].isdigit()]
        forms, positions = normalised(row[FORM] for row in rows), {id(row): at for at, row in enumerate(rows)}
        for expected, found in scored_pairs(stretch, self._scheme):
            position = positions[id(expected)]
            wanted, given = self._features(expected), self._features(found)
            lemma_is_right = lemma_matches(expected, found, self._scheme)
            for kind in ("all", *self._kind(forms[position])):
                counts = self.kinds[kind]
                counts["words"] += 1
                counts["lemma"] += lemma_is_right
                counts["bundle"] += wanted == given
            for name, features in (("gold", wanted), ("predicted", given), ("right", wanted & given)):
                for feature in features:
                    self.features[feature][name] += 1
            if wanted != given:
                _note(self.bundle_confusions[wanted - given, given - wanted], forms, position)
            if not lemma_is_right:
                _note(self.lemma_confusions[expected[LEMMA], found[LEMMA]], forms, position)
        for position, confusion in _splitting_errors(stretch, positions):
            _note(self.splitting_confusions[confusion], forms, position)

    def _features(self, row: Row) -> frozenset[str]:
        return scored_features(row[UPOS], row[FEATS], self._scheme)

    def _kind(self, form: str) -> list[str]:
        if self._bundle_counts is None:
            return []
        return [(UNSEEN, SEEN, AMBIGUOUS)[min(2, self._bundle_counts.get(form, 0))]]


def _note(confusion: Confusion, forms: list[str], position: int) -> None:
    confusion.count += 1
    if len(confusion.examples) < _EXAMPLES:
        before, after = forms[max(0, position - _CONTEXT) : position], forms[position + 1 : position + 1 + _CONTEXT]
        if (example := InContext(" ".join(before), forms[position], " ".join(after))) not in confusion.examples:
            confusion.examples.append(example)


def _splitting_errors(stretch: Stretch, positions: Mapping[int, int]) -> Iterator[tuple[int, tuple[str, str]]]:
    """Each place at which the two sides differ, with how each has split the text there."""
    gold, found = ([row for sentence in side for row in sentence.words] for side in (stretch.gold, stretch.predicted))
    if len(stretch.gold) == len(stretch.predicted) == 1 and len(gold) == len(found) and len(stretch.pairs) >= len(gold):
        return
    lasts = {id(sentence.words[-1]) for sentence in (*stretch.gold, *stretch.predicted) if sentence.words}
    for pair in stretch.pairs:
        wanted, given = (id(row) in lasts for row in pair)
        if wanted != given:
            yield positions[id(pair[0])], (_SENTENCE_ENDS[wanted], _SENTENCE_ENDS[given])
    matched = {id(row) for pair in stretch.pairs for row in pair}
    gaps = (split_at(side, lambda row: id(row) in matched) for side in (gold, found))
    for in_gold, in_found in zip(*gaps, strict=True):
        if in_gold:
            wanted_words, given_words = (" · ".join(row[FORM] for row in side) for side in (in_gold, in_found))
            yield positions[id(in_gold[0])], (wanted_words, given_words)
