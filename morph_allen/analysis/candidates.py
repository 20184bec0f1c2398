"""Runs the network over sentences, and collects each word's candidate analyses."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from morph_allen.analysis.batching import Batch, batches
from morph_allen.analysis.lemmatizer import Lemmas, Lemmatizer
from morph_allen.analysis.network import Network, State, select
from morph_allen.analysis.search import best_of_each, search
from morph_allen.analysis.settings import SearchSettings
from morph_allen.morphology.forms import clipped
from morph_allen.morphology.givens import Given
from morph_allen.morphology.lexicon import Lexicon
from morph_allen.morphology.schemes import EMPTY_BUNDLE, Bundle, Scheme, labels_of

Givens = Mapping[int, Sequence[Given]]

_MOST_LABELS = 32
_BEAM_FOR_GIVENS, _MARGIN_FOR_GIVENS = 12, 12.0
_UNLIKELY = 1e-6


class Candidates(NamedTuple):
    """One entry for each candidate bundle, and at least one for each word. `owners` are positions of words."""

    owners: list[int]
    bundles: list[Bundle]
    probabilities: list[float]
    lemmas: list[Lemmas]


class CandidateFinder:
    def __init__(
        self, network: Network, scheme: Scheme, lexicon: Lexicon, settings: SearchSettings, treebank: int
    ) -> None:
        self._network = network
        self._scheme = scheme
        self._settings = settings
        self._treebank = treebank
        self._lemmatizer = Lemmatizer(network, lexicon, settings, treebank)

    def __call__(self, forms: list[str], lengths: list[int], givens: Givens) -> Candidates:
        """`forms` holds all the words in order, and `lengths` says where sentences end."""
        found = Candidates([], [], [], [])
        given_lemmas: dict[int, str] = {}
        for batch in batches(clipped(forms), lengths, self._settings.batch_words * self._network.batch_scale):
            words = self._network.encode(batch.sentences, self._treebank)
            if len(batch.rows) < sum(map(len, batch.sentences)):
                words = select(words, batch.rows)
            rows, bundles, probabilities = self._bundles(batch, words, givens)
            if givens:
                rows, bundles, probabilities, lemmas = self._obey(batch, rows, bundles, probabilities, givens)
                given_lemmas.update((at, lemma) for at, lemma in enumerate(lemmas, len(found.owners)) if lemma)
            owners = batch.positions[rows].tolist()
            found.owners.extend(owners)
            found.bundles.extend(bundles)
            found.probabilities.extend(probabilities)
            if self._network.lemmas_need_context:
                found.lemmas.extend(self._lemmatizer([forms[owner] for owner in owners], bundles, select(words, rows)))
        if not self._network.lemmas_need_context:
            found.lemmas.extend(self._lemmatizer([forms[owner] for owner in found.owners], found.bundles))
        for position, lemma in given_lemmas.items():
            # Among the user's entries, one whose lemma the model agrees with is the likelier.
            evidence = 3.0 if found.lemmas[position].best == lemma else 1.0
            found.lemmas[position] = Lemmas(lemma, 1.0, True, True, evidence)
        return found

    def _bundles(self, batch: Batch, words: State, givens: Givens) -> tuple[list[int], list[Bundle], list[float]]:
        """Each candidate's row in the batch, bundle and probability; by row, and then best first."""
        network, alphabet, count = self._network, self._network.tag_alphabet, len(batch.rows)
        if alphabet is None:
            return list(range(count)), [EMPTY_BUNDLE] * count, [1.0] * count
        widths, margins = np.full(count, self._settings.bundle_beam), np.full(count, self._settings.bundle_margin)
        if givens:
            constrained = [position in givens for position in batch.positions.tolist()]
            widths[constrained], margins[constrained] = _BEAM_FOR_GIVENS, _MARGIN_FOR_GIVENS
        steps = np.full(count, _MOST_LABELS)
        hypotheses = search(network.tag_step, network.start_tags(words), alphabet.ends, widths, margins, steps)
        unfinished = np.flatnonzero(np.bincount(hypotheses.owners, minlength=count) == 0)
        rows = np.concatenate([hypotheses.owners, unfinished])
        probabilities = np.concatenate([np.exp(hypotheses.log_probabilities), np.zeros(len(unfinished))])
        bundles = [*map(alphabet.decode, hypotheses.symbols), *[EMPTY_BUNDLE] * len(unfinished)]
        order = best_of_each(rows, probabilities, widths) if len(rows) > count else rows.argsort()
        return rows[order].tolist(), [bundles[at] for at in order.tolist()], probabilities[order].tolist()

    def _obey(
        self, batch: Batch, rows: list[int], bundles: list[Bundle], probabilities: list[float], givens: Givens
    ) -> tuple[list, ...]:
        """Keeps what fits the givens. Adds a list with each candidate's given lemma, or `None`."""
        by_row: dict[int, list[tuple[Bundle, float]]] = {}
        for row, bundle, probability in zip(rows, bundles, probabilities, strict=True):
            by_row.setdefault(row, []).append((bundle, max(probability, _UNLIKELY)))
        kept: list[tuple[int, Bundle, float, str | None]] = []
        for row, position in enumerate(batch.positions.tolist()):
            if not (allowed := givens.get(position)):
                kept += [(row, bundle, probability, None) for bundle, probability in by_row[row]]
                continue
            fitting = [(*option, given.lemma) for given in allowed for option in self._fitting(given, by_row[row])]
            total = sum(probability for _, probability, _ in fitting)
            kept += [(row, bundle, probability / total, lemma) for bundle, probability, lemma in fitting]
        return tuple(map(list, zip(*kept, strict=True)))

    def _fitting(self, given: Given, options: list[tuple[Bundle, float]]) -> list[tuple[Bundle, float]]:
        fitting = [option for option in options if given.fits(option[0], self._scheme)]
        if fitting:
            return fitting[:3]
        # The network did not think of this bundle. It can still supply a missing part of speech.
        best = labels_of(options[0][0])
        parts_of_speech = [label for label in best if label.startswith(("UPOS=", "XPOS="))]
        overlap = len(set(best).intersection(labels_of(given.bundle)))
        return [
            (self._scheme.bundle(labels_of(given.bundle) + parts_of_speech), _UNLIKELY * (1 + overlap) / _MOST_LABELS)
        ]
