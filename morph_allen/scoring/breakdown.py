"""Where the errors are: by kind of word, by feature, and the commonest confusions."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from morph_allen.corpus.sentence import BLANK, FEATS, FORM, ID, LEMMA, UPOS, Row
from morph_allen.morphology.forms import normalised
from morph_allen.morphology.schemes import UD, Scheme
from morph_allen.scoring.alignment import Stretch
from morph_allen.scoring.metrics import lemma_matches, scored_features, scored_pairs

KINDS = SEEN, AMBIGUOUS, UNSEEN = ("seen, with one bundle", "seen, ambiguous", "unseen")

_EXAMPLES = 2
_CONTEXT = 4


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
        self.bundle_confusions: defaultdict[tuple[str, str], Confusion] = defaultdict(Confusion)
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
                differences = (" ".join(sorted(only)) or BLANK for only in (wanted - given, given - wanted))
                _note(self.bundle_confusions[next(differences), next(differences)], forms, position)
            if not lemma_is_right:
                _note(self.lemma_confusions[expected[LEMMA], found[LEMMA]], forms, position)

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
        confusion.examples.append(InContext(" ".join(before), forms[position], " ".join(after)))
