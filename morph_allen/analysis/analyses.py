"""The analyses of many words, as columns. What an interface does not ask for is never computed."""

import unicodedata
from functools import cached_property

import numpy as np

from morph_allen.analysis.word import Word
from morph_allen.archive.manifest import Manifest
from morph_allen.decoding.alternatives import alternatives
from morph_allen.decoding.beam_search import best_of_each
from morph_allen.decoding.calibration import Evidence
from morph_allen.decoding.candidates import Candidates
from morph_allen.decoding.preparation import Prepared
from morph_allen.morphology.lexicon import Lexicon
from morph_allen.morphology.schemes import Tags
from morph_allen.network.arrays import each, objects
from morph_allen.network.batching import spans
from morph_allen.network.protocol import Network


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
    def _confidences(self) -> np.ndarray:
        calibration, confidences = self._manifest.calibration, np.ones(len(self._forms))
        if self._network.tag_alphabet:
            confidences *= calibration.bundle_confidence(self.evidence)
        if self._network.lemma_alphabet:
            confidences *= calibration.lemma_confidence(self.evidence)
        return confidences

    @cached_property
    def words(self) -> list[Word]:
        return _words(self._written, self.lemmas, self.tags, self._confidences)

    def add_alternatives(self, candidates: Candidates, top: int) -> None:
        """The alternatives share what is left of the best analysis's confidence."""
        confidences, inventory = self._confidences, self._manifest.inventory
        found = alternatives(candidates, objects(self._lemmas), objects(self.bundles), confidences, top - 1)
        lemmas = list(map(_decomposed, found.lemmas)) if inventory.decomposed else found.lemmas.tolist()
        tags = list(map(inventory.scheme.tags, found.bundles.tolist()))
        others = tuple(_words(objects(self._written)[found.owners].tolist(), lemmas, tags, found.confidences))
        counts = np.bincount(found.owners, minlength=len(confidences)).tolist()
        by_word = [others[start:end] for start, end in spans(counts)]
        self.words = _words(self._written, self.lemmas, self.tags, confidences, by_word)


def by_sentence(analyses: Analyses | None, lengths: list[int]) -> list[list[Word]]:
    words = analyses.words if analyses else []
    return [words[start:end] for start, end in spans(lengths)]


def _words(
    forms: list[str], lemmas: list[str], tags: list[Tags], confidences: np.ndarray, *others: list[tuple[Word, ...]]
) -> list[Word]:
    features, upos, xpos, feats = zip(*tags, strict=True) if tags else [()] * 4
    return list(map(Word, forms, lemmas, features, upos, xpos, feats, confidences.tolist(), *others))


def _decomposed(lemma: str) -> str:
    return unicodedata.normalize("NFD", lemma)
