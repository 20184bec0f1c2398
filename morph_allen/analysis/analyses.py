"""The analyses of many words, as columns. What an interface does not ask for is never computed."""

import unicodedata
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

import numpy as np

from morph_allen.analysis.word import Word
from morph_allen.archive.manifest import Manifest
from morph_allen.decoding.beam_search import best_of_each
from morph_allen.decoding.calibration import Evidence
from morph_allen.decoding.candidates import Candidates
from morph_allen.decoding.preparation import Prepared
from morph_allen.morphology.lexicon import Lexicon
from morph_allen.morphology.schemes import Bundle
from morph_allen.network.arrays import each
from morph_allen.network.batching import spans
from morph_allen.network.protocol import Network

_TINY = 1e-9


class _Analysis(NamedTuple):
    lemma: str
    bundle: Bundle


class Analyses:
    """Picks each word's best candidate. `written` has the words as they came."""

    def __init__(
        self,
        written: list[str],
        prepared: Prepared,
        candidates: Candidates,
        network: Network,
        manifest: Manifest,
        lexicon: Lexicon,
    ) -> None:
        self._written, self._forms, self._candidates = written, prepared.forms, candidates
        self._network, self._manifest, self._lexicon = network, manifest, lexicon
        self._chosen = best_of_each(candidates.owners, candidates.weights(), len(written))
        self._lemmas = candidates.lemmas.best[self._chosen].tolist()
        self.bundles = candidates.bundles[self._chosen].tolist()
        self.lemmas = list(map(_decomposed, self._lemmas)) if manifest.inventory.decomposed else self._lemmas
        if marks := manifest.inventory.lemmas_of_marks:
            # Folding made these one mark, but the treebank gives each its own lemma. A given lemma stays.
            is_free = ~candidates.is_lemma_given[self._chosen]
            self.lemmas = self.lemmas.copy()
            for position in (each(marks.__contains__, written, bool) & is_free).nonzero()[0].tolist():
                self.lemmas[position] = marks[written[position]]
        self.tags = list(map(manifest.inventory.scheme.tags, self.bundles))

    @cached_property
    def evidence(self) -> Evidence:
        candidates, chosen = self._candidates, self._chosen
        owners, lemmas, weights = candidates.owners, candidates.lemmas, candidates.weights()
        # What the search pruned or masked keeps the weight that it would have had beside the weakest evidence kept.
        least_evidence = np.full(len(chosen), np.inf)
        np.minimum.at(least_evidence, owners, lemmas.evidence)
        pruned = np.maximum(1 - np.bincount(owners, candidates.probabilities), 0)
        return Evidence(
            bundle_probability=weights[chosen] / (np.bincount(owners, weights) + pruned * least_evidence),
            lemma_probability=lemmas.probability[chosen],
            seen_form=np.array(self._lexicon.has_each(self._forms)),
            in_lexicon=lemmas.in_lexicon[chosen],
            known_lemma=lemmas.is_known[chosen],
        )

    @cached_property
    def words(self) -> list[Word]:
        calibration, confidences = self._manifest.calibration, np.ones(len(self._forms))
        if self._network.tag_alphabet:
            confidences *= calibration.bundle_confidence(self.evidence)
        if self._network.lemma_alphabet:
            confidences *= calibration.lemma_confidence(self.evidence)
        features, upos, xpos, feats = zip(*self.tags, strict=True)
        return list(map(Word, self._written, self.lemmas, features, upos, xpos, feats, confidences.tolist()))

    def add_alternatives(self, candidates: Candidates, top: int) -> None:
        """The alternatives share what is left of the best analysis's confidence."""
        for position, options in enumerate(_options(candidates, len(self._forms))):
            word = self.words[position]
            rest = 1 - options.pop(_Analysis(self._lemmas[position], self.bundles[position]), 0.0)
            scale = (1 - word.confidence) / max(rest, sum(options.values()), _TINY)
            ranked = sorted(options, key=options.__getitem__, reverse=True)[: top - 1]
            others = (self._word(word.form, other, min(options[other] * scale, word.confidence)) for other in ranked)
            self.words[position] = word._replace(alternatives=tuple(others))

    def _word(self, form: str, analysis: _Analysis, confidence: float) -> Word:
        inventory = self._manifest.inventory
        lemma = _decomposed(analysis.lemma) if inventory.decomposed else analysis.lemma
        tags = inventory.scheme.tags(analysis.bundle)
        return Word(form, lemma, tags.features, tags.upos, tags.xpos, tags.feats, confidence)


def by_sentence(analyses: Analyses | None, lengths: list[int]) -> list[list[Word]]:
    words = analyses.words if analyses else []
    return [words[start:end] for start, end in spans(lengths)]


def _options(candidates: Candidates, num_words: int) -> list[dict[_Analysis, float]]:
    """For each word, the probability of every analysis that the search found."""
    options: list[dict[_Analysis, float]] = [defaultdict(float) for _ in range(num_words)]
    lemmas = candidates.lemmas
    columns = candidates.owners, candidates.bundles, candidates.probabilities, lemmas.best, lemmas.probability
    for owner, bundle, probability, best, share, others in zip(
        *map(np.ndarray.tolist, columns), lemmas.others, strict=True
    ):
        for lemma, weight in ((best, share), *others):
            options[owner][_Analysis(lemma, bundle)] += probability * weight
    return options


def _decomposed(lemma: str) -> str:
    return unicodedata.normalize("NFD", lemma)
