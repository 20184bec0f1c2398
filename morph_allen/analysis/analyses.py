"""The analyses of many words, as columns. What an interface does not ask for is never computed."""

import unicodedata
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, pairwise, repeat

import numpy as np

from morph_allen.analysis.word import Word
from morph_allen.archive.manifest import Manifest
from morph_allen.decoding.beam_search import best_of_each
from morph_allen.decoding.calibration import Evidence
from morph_allen.decoding.candidates import Candidates
from morph_allen.morphology.lexicon import Lexicon
from morph_allen.morphology.schemes import Tags
from morph_allen.network.protocol import Network


class Analyses:
    """Picks each word's bundle, by its own probability and by how well its lemmas are attested.

    `written` has the words as they came, and `forms` as the network saw them.
    """

    def __init__(
        self,
        written: list[str],
        forms: list[str],
        candidates: Candidates,
        network: Network,
        manifest: Manifest,
        lexicon: Lexicon,
    ) -> None:
        self._written, self._forms, self._candidates = written, forms, candidates
        self._network, self._manifest, self._lexicon = network, manifest, lexicon
        self._weights = candidates.probabilities * candidates.lemmas.evidence
        self._chosen = best_of_each(candidates.owners, self._weights, len(forms))
        self.lemmas = self._styled(candidates.lemmas.best[self._chosen].tolist())
        self.tags = list(map(manifest.inventory.scheme.tags, candidates.bundles[self._chosen].tolist()))

    @cached_property
    def evidence(self) -> Evidence:
        (owners, _, probabilities, lemmas), chosen = self._candidates, self._chosen
        # What the search pruned keeps the weight that it would have had beside the weakest lemma evidence kept.
        least = np.full(len(chosen), np.inf)
        np.minimum.at(least, owners, lemmas.evidence)
        totals = np.bincount(owners, self._weights) + np.maximum(1 - np.bincount(owners, probabilities), 0) * least
        seen = np.array(self._lexicon.has_each(self._forms))
        shares = self._weights[chosen] / totals
        return Evidence(shares, lemmas.probability[chosen], seen, lemmas.in_lexicon[chosen], lemmas.is_known[chosen])

    @cached_property
    def words(self) -> list[Word]:
        calibration, confidences = self._manifest.calibration, np.ones(len(self._forms))
        if self._network.tag_alphabet:
            confidences *= calibration.bundle_confidence(self.evidence)
        if self._network.lemma_alphabet:
            confidences *= calibration.lemma_confidence(self.evidence)
        fields = zip(self._written, self.lemmas, *zip(*self.tags, strict=True), confidences.tolist(), repeat(()))
        # Built without a Python call for each word.
        return list(map(tuple.__new__, repeat(Word), fields))

    def add_alternatives(self, candidates: Candidates, top: int) -> None:
        """The alternatives share what is left of the best analysis's confidence."""
        options: list[dict[tuple[str, Tags], float]] = [{} for _ in self._forms]
        lemmas, tags = candidates.lemmas, map(self._manifest.inventory.scheme.tags, candidates.bundles.tolist())
        columns = candidates.owners, candidates.probabilities, lemmas.best, lemmas.probability, lemmas.others
        for tag, owner, probability, best, share, others in zip(tags, *(c.tolist() for c in columns), strict=True):
            own = options[owner]
            for lemma, weight in ((best, share), *others):
                own[lemma, tag] = own.get((lemma, tag), 0.0) + probability * weight
        chosen = zip(self._candidates.lemmas.best[self._chosen].tolist(), self.tags, strict=True)
        for position, (word, own, analysis) in enumerate(zip(self.words, options, chosen, strict=True)):
            rest = 1 - own.pop(analysis, 0.0)
            if own:
                scale = (1 - word.confidence) / max(rest, sum(own.values()), 1e-9)
                ranked = sorted(own, key=own.__getitem__, reverse=True)[: top - 1]
                styled = zip(self._styled([lemma for lemma, _ in ranked]), ranked, strict=True)
                others = [Word(word.form, x, *key[1], min(own[key] * scale, word.confidence)) for x, key in styled]
                self.words[position] = Word(*word[:7], tuple(others))

    def _styled(self, lemmas: list[str]) -> list[str]:
        if self._manifest.inventory.decomposed:
            return [unicodedata.normalize("NFD", lemma) for lemma in lemmas]
        return lemmas


def by_sentence(analyses: Analyses | None, lengths: list[int]) -> list[list[Word]]:
    words = analyses.words if analyses else []
    return [words[start:end] for start, end in spans(lengths)]


def spans(lengths: list[int]) -> Iterator[tuple[int, int]]:
    return pairwise(accumulate(lengths, initial=0))
