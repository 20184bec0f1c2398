"""The shared task's four metrics, and CoNLL 2018's for UD. Training, `evaluate` and `score` all use this."""

from collections import Counter

from rapidfuzz.distance import Levenshtein

from morph_allen.corpus.sentence import BLANK, FEATS, LEMMA, UPOS, Row, Sentence
from morph_allen.morphology.schemes import UD, Scheme
from morph_allen.morphology.treebank import lemma_of

_UNIVERSAL_FEATURES = frozenset(
    "PronType NumType Poss Reflex Foreign Abbr Gender Animacy Number Case Definite Degree "
    "VerbForm Mood Tense Aspect Voice Evident Polarity Person Polite".split()
)


def scored_rows(sentence: Sentence, scheme: Scheme) -> list[Row]:
    """CoNLL 2018 scores words only. The shared task scores every line of ten columns."""
    return sentence.words if scheme is UD else [row for row in sentence.rows if len(row) > 1]


def scored_features(upos: str, feats: str, scheme: Scheme) -> frozenset[str]:
    """A bundle as it is compared. In UD the part of speech counts as one of its features."""
    return frozenset(scheme.features(feats) + ([upos] if scheme is UD and upos != BLANK else []))


def lemma_matches(gold: Row, predicted: Row, scheme: Scheme) -> bool:
    return gold[LEMMA] == predicted[LEMMA] or (scheme is UD and gold[LEMMA] == BLANK)


class Scorer:
    """With `skip_gaps`, as on a dev set, what nobody annotated is not scored."""

    def __init__(self, scheme: Scheme, skip_gaps: bool = False, underscore_is_lemma: bool = False) -> None:
        self._scheme = scheme
        self._skip_gaps = skip_gaps
        self._underscore_is_lemma = underscore_is_lemma
        self.reset()

    def reset(self) -> None:
        self._lemmas = self._wrong_lemmas = self._distance = 0
        self._tags: Counter[tuple[str, str, str, str]] = Counter()

    def add(self, gold: Sentence, predicted: Sentence) -> None:
        scheme, skip = self._scheme, self._skip_gaps
        for expected, found in zip(scored_rows(gold, scheme), scored_rows(predicted, scheme), strict=True):
            if not (skip and scheme.is_gap(expected)):
                self._tags[expected[UPOS], expected[FEATS], found[UPOS], found[FEATS]] += 1
            if not (skip and lemma_of(expected, self._underscore_is_lemma) is None):
                self._lemmas += 1
                if not lemma_matches(expected, found, scheme):
                    self._wrong_lemmas += 1
                    self._distance += Levenshtein.distance(expected[LEMMA], found[LEMMA])

    def scores(self) -> dict[str, float]:
        return self.lemma_scores() | self.tag_scores()

    def lemma_scores(self) -> dict[str, float]:
        if not self._lemmas:
            return {}
        accuracy = 100 * (self._lemmas - self._wrong_lemmas) / self._lemmas
        return {"lemma_accuracy": accuracy, "lemma_levenshtein": self._distance / self._lemmas}

    def tag_scores(self) -> dict[str, float]:
        if not (words := self._tags.total()):
            return {}
        bundles = shared = total = upos = universal = 0
        for (gold_upos, gold_feats, found_upos, found_feats), count in self._tags.items():
            gold = scored_features(gold_upos, gold_feats, self._scheme)
            found = scored_features(found_upos, found_feats, self._scheme)
            bundles += count * (gold == found)
            shared += count * len(gold & found)
            total += count * (len(gold) + len(found))
            upos += count * (gold_upos == found_upos)
            universal += count * _UNIVERSAL_FEATURES.isdisjoint(f.partition("=")[0] for f in gold ^ found)
        scores = {"bundle_accuracy": 100 * bundles / words, "feature_f1": 200 * shared / total if total else 100.0}
        if self._scheme is UD:
            scores |= {"upos_accuracy": 100 * upos / words, "ufeats_accuracy": 100 * universal / words}
        return scores


TITLES = {
    "lemma_accuracy": "lemma accuracy",
    "lemma_levenshtein": "lemma Levenshtein distance",
    "bundle_accuracy": "bundle accuracy",
    "feature_f1": "feature F1",
    "upos_accuracy": "UPOS accuracy",
    "ufeats_accuracy": "universal features accuracy",
}


def format_scores(scores: dict[str, float]) -> str:
    return "\n".join(f"{title:<28}{scores[name]:7.2f}" for name, title in TITLES.items() if name in scores)
