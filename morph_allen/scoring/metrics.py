"""The shared task's four metrics, and CoNLL 2018's for UD. Training, `evaluate` and `score` all use this."""

import copy
import sys
import unicodedata
from collections import Counter
from collections.abc import Collection
from operator import itemgetter
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from morph_allen.corpus.sentence import BLANK, FEATS, LEMMA, UPOS, XPOS, Row
from morph_allen.morphology.schemes import UD, Scheme
from morph_allen.scoring.alignment import Stretch

_UNIVERSAL_FEATURES = frozenset(
    "PronType NumType Poss Reflex Foreign Abbr Gender Animacy Number Case Definite Degree "
    "VerbForm Mood Tense Aspect Voice Evident Polarity Person Polite".split()
)


ALL_COLUMNS = (LEMMA, UPOS, XPOS, FEATS)
_TAG_CELLS = itemgetter(UPOS, XPOS, FEATS)


def scored_pairs(stretch: Stretch, scheme: Scheme) -> list[tuple[Row, Row]]:
    """CoNLL 2018 scores words only. The shared task scores every line of ten columns, where both files have them."""
    if scheme is not UD and _is_split_alike(stretch):
        wanted, found = ([row for row in side[0].rows if len(row) > 1] for side in (stretch.gold, stretch.predicted))
        if len(wanted) == len(found):
            return list(zip(wanted, found, strict=True))
    return stretch.pairs


def scored_features(upos: str, feats: str, scheme: Scheme) -> frozenset[str]:
    """A bundle as it is compared. In UD the part of speech counts as one of its features."""
    return frozenset(scheme.features(feats) + ([upos] if scheme is UD and upos != BLANK else []))


def lemma_matches(gold: Row, predicted: Row, scheme: Scheme) -> bool:
    wanted, found = gold[LEMMA], predicted[LEMMA]
    return wanted == found or (scheme is UD and wanted == BLANK) or _differ_in_normal_form(wanted, found)


class _TagPair(NamedTuple):
    gold_upos: str
    gold_xpos: str
    gold_feats: str
    upos: str
    xpos: str
    feats: str


class Scorer:
    """A measure is given only if it compares something: the gold file must use its column, and `columns` hold it.

    Where the files split the text differently, an accuracy is an F1, in which an unmatched word counts as wrong.
    """

    def __init__(self, scheme: Scheme, columns: Collection[int] = ALL_COLUMNS) -> None:
        self._scheme, self._columns = scheme, columns
        self.reset()

    def reset(self) -> None:
        self._lemmas = self._wrong_lemmas = self._distance = self._renormalised = self._unmatched = 0
        self._gold_has_lemmas = False
        self._tags: Counter[tuple[str, ...]] = Counter()
        # For each unit: how many the files share, and how many they have in all.
        self._shared: Counter[str] = Counter()
        self._total: Counter[str] = Counter()

    def add(self, stretch: Stretch) -> None:
        words = sum(len(sentence.words) for sentence in (*stretch.gold, *stretch.predicted))
        sentences = len(stretch.gold) + len(stretch.predicted)
        self._shared.update(tokens=stretch.shared_tokens, sentences=int(sentences == 2), words=len(stretch.pairs))
        self._total.update(tokens=stretch.gold_tokens + stretch.predicted_tokens, sentences=sentences, words=words)
        if words > 2 * len(stretch.pairs):  # A column counts as used even if only unmatched words show it.
            rows = [row for sentence in stretch.gold for row in sentence.words]
            self._gold_has_lemmas = self._gold_has_lemmas or any(row[LEMMA] != BLANK for row in rows)
            self._tags.update(dict.fromkeys((_TAG_CELLS(row) * 2 for row in rows), 0))
        self._unmatched += words - 2 * len(stretch.pairs)
        pairs = scored_pairs(stretch, self._scheme)
        self.add_words(pairs, pairs)

    def add_words(self, for_lemmas: list[tuple[Row, Row]], for_tags: list[tuple[Row, Row]]) -> None:
        """Takes pairs of a gold row and a predicted one."""
        self._tags.update(_TAG_CELLS(gold) + _TAG_CELLS(found) for gold, found in for_tags)
        self._lemmas += len(for_lemmas)
        self._gold_has_lemmas = self._gold_has_lemmas or any(gold[LEMMA] != BLANK for gold, _ in for_lemmas)
        for gold, found in for_lemmas:
            if gold[LEMMA] == found[LEMMA]:
                continue
            if lemma_matches(gold, found, self._scheme):
                self._renormalised += gold[LEMMA] != BLANK
            else:
                self._wrong_lemmas += 1
                self._distance += Levenshtein.distance(gold[LEMMA], found[LEMMA])

    def without(self, part: "Scorer") -> "Scorer":
        """As if the stretches that `part` was given had not been added here."""
        rest = copy.copy(self)
        for name, value in vars(part).items():
            if isinstance(value, Counter):
                setattr(rest, name, counts := getattr(self, name).copy())
                counts.subtract(value)
            elif type(value) is int:
                setattr(rest, name, getattr(self, name) - value)
        return rest

    def scores(self) -> dict[str, float]:
        return self._lemma_scores() | self._tag_scores() | self._splitting_scores()

    def print_notes(self) -> None:
        if self._renormalised:
            cause = "differ from the gold ones only in Unicode normalisation (NFC and NFD), and count as right"
            print(f"Note: {self._renormalised:,} lemmas {cause}.", file=sys.stderr)

    def _per_cent(self, right: int, compared: int) -> float:
        return 100 * (2 * right / (2 * compared + self._unmatched))

    def _lemma_scores(self) -> dict[str, float]:
        if not self._gold_has_lemmas or LEMMA not in self._columns:
            return {}
        accuracy = self._per_cent(self._lemmas - self._wrong_lemmas, self._lemmas)
        return {"lemma_accuracy": accuracy, "lemma_levenshtein": self._distance / max(self._lemmas, 1)}

    def _tag_scores(self) -> dict[str, float]:
        scheme, counts = self._scheme, {_TagPair(*pair): count for pair, count in self._tags.items()}
        has_upos = UPOS in self._columns and scheme is UD and any(pair.gold_upos != BLANK for pair in counts)
        has_xpos = XPOS in self._columns and scheme is UD and any(pair.gold_xpos != BLANK for pair in counts)
        has_feats = FEATS in self._columns and any(pair.gold_feats != BLANK for pair in counts)
        has_universal = has_feats and scheme is UD and any(_universal(pair.gold_feats) for pair in counts)

        def bundle(upos: str, feats: str) -> frozenset[str]:
            return scored_features(upos if has_upos else BLANK, feats if has_feats else BLANK, scheme)

        right: Counter[str] = Counter()
        shared = total = 0
        for pair, count in counts.items():
            wanted, found = bundle(pair.gold_upos, pair.gold_feats), bundle(pair.upos, pair.feats)
            shared += count * len(wanted & found)
            total += count * (len(wanted) + len(found))
            agrees = {
                "bundle": wanted == found,
                "upos": pair.gold_upos == pair.upos,
                "xpos": pair.gold_xpos == pair.xpos,
                "ufeats": _universal(pair.gold_feats) == _universal(pair.feats),
            }
            agrees["alltags"] = agrees["upos"] and agrees["xpos"] and agrees["ufeats"]
            right.update({name: count for name, agreed in agrees.items() if agreed})
        is_compared = {"bundle": has_upos or has_feats, "upos": has_upos, "xpos": has_xpos, "ufeats": has_universal}
        is_compared["alltags"] = has_upos or has_xpos or has_universal
        scores = {
            f"{name}_accuracy": self._per_cent(right[name], self._tags.total())
            for name, compared in is_compared.items()
            if compared
        }
        if is_compared["bundle"]:
            # An unmatched word counts with as many features as the others have on average, all of them wrong.
            scores["feature_f1"] = 2 * shared / max(total, 1) * self._per_cent(self._tags.total(), self._tags.total())
        return scores

    def _splitting_scores(self) -> dict[str, float]:
        if self._scheme is not UD and all(2 * self._shared[unit] == total for unit, total in self._total.items()):
            return {}  # The shared task gave the words.
        return {f"{unit}_f1": 100 * (2 * self._shared[unit] / total) for unit, total in self._total.items()}


def _is_split_alike(stretch: Stretch) -> bool:
    gold, predicted = stretch.gold, stretch.predicted
    return len(gold) == len(predicted) == 1 and len(gold[0].words) == len(predicted[0].words) == len(stretch.pairs)


def _universal(feats: str) -> list[str]:
    return sorted(feature for feature in UD.features(feats) if feature.partition("=")[0] in _UNIVERSAL_FEATURES)


def _differ_in_normal_form(first: str, second: str) -> bool:
    return {first, second} == {unicodedata.normalize("NFC", first), unicodedata.normalize("NFD", first)}


TITLES = {
    "lemma_accuracy": "lemma accuracy",
    "lemma_levenshtein": "lemma Levenshtein distance",
    "bundle_accuracy": "bundle accuracy",
    "feature_f1": "feature F1",
    "upos_accuracy": "UPOS accuracy",
    "xpos_accuracy": "XPOS accuracy",
    "ufeats_accuracy": "universal features accuracy",
    "alltags_accuracy": "all tags accuracy",
    "tokens_f1": "tokens F1",
    "sentences_f1": "sentences F1",
    "words_f1": "words F1",
}


def format_scores(scores: dict[str, float]) -> str:
    return "\n".join(f"{title:<28}{scores[name]:7.2f}" for name, title in TITLES.items() if name in scores)
