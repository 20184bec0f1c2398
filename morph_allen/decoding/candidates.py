"""Runs the network over sentences, and collects each word's candidate analyses."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from morph_allen.decoding.beam_search import search, within_widths
from morph_allen.decoding.lemmatizer import Lemmas, Lemmatizer
from morph_allen.decoding.settings import SearchSettings
from morph_allen.morphology.forms import clipped
from morph_allen.morphology.givens import Given
from morph_allen.morphology.lexicon import Lexicon
from morph_allen.morphology.schemes import EMPTY_BUNDLE, Bundle, Scheme, labels_of
from morph_allen.network.arrays import objects
from morph_allen.network.batching import Batch, batches
from morph_allen.network.protocol import Network, State, select

Givens = Mapping[int, Sequence[Given]]

_MOST_LABELS = 32
# Each word has a score for every bundle, so a large tag set needs smaller batches to fit the same memory.
_BATCH_SCORES = 2**20
_BEAM_FOR_GIVENS, _MARGIN_FOR_GIVENS = 12, 12.0
_UNLIKELY = 1e-6


class Candidates(NamedTuple):
    """A row for each candidate bundle, and at least one for each word. `owners` are positions of words."""

    owners: np.ndarray
    bundles: np.ndarray
    probabilities: np.ndarray
    lemmas: Lemmas


class _Bundles(NamedTuple):
    """The candidates of one batch. `rows` are its words, and a given lemma is `None` where there is none."""

    rows: np.ndarray
    bundles: np.ndarray
    probabilities: np.ndarray
    given_lemmas: np.ndarray

    @classmethod
    def predicted(cls, rows: np.ndarray, bundles: np.ndarray, probabilities: np.ndarray) -> "_Bundles":
        return cls(rows, bundles, probabilities, np.empty(len(rows), object))


class CandidateFinder:
    def __init__(
        self,
        network: Network,
        scheme: Scheme,
        lexicon: Lexicon,
        settings: SearchSettings,
        treebank: int,
        with_other_lemmas: bool,
    ) -> None:
        self._network = network
        self._scheme = scheme
        self._settings = settings
        self._batch_words = settings.batch_words
        if network.tag_alphabet:
            self._batch_words = min(settings.batch_words, 1 + _BATCH_SCORES // network.tag_alphabet.size)
        self._treebank = treebank
        self._lemmatizer = Lemmatizer(network, lexicon, settings, treebank, with_other_lemmas)
        self._fits = lru_cache(maxsize=2**15)(lambda wanted, complete, b: Given(None, wanted, complete).fits(b, scheme))

    def __call__(self, forms: list[str], lengths: list[int], givens: Givens) -> Candidates:
        """`forms` holds all the words in order, and `lengths` says where sentences end."""
        network, by_position = self._network, objects(forms)
        is_given = np.zeros(len(forms), dtype=bool)
        is_given[list(givens)] = True
        parts, lemma_parts = [], []
        for batch in batches(clipped(forms), lengths, self._batch_words * network.batch_scale):
            words = network.encode(batch.sentences, self._treebank)
            if len(batch.rows) < sum(map(len, batch.sentences)):
                words = select(words, batch.rows)
            found = self._bundles(words, is_given[batch.positions])
            if givens:
                found = self._obey(batch, found, is_given[batch.positions[found.rows]], givens)
            owners = batch.positions[found.rows]
            parts.append((owners, *found[1:]))
            if network.lemmas_need_context:
                own = select(words, found.rows)
                lemma_parts.append(self._lemmatizer(by_position[owners].tolist(), found.bundles.tolist(), own))
        owners, bundles, probabilities, given_lemmas = _joined(parts)
        if network.lemmas_need_context:
            lemmas = Lemmas(*_joined(lemma_parts))
        else:
            lemmas = self._lemmatizer(by_position[owners].tolist(), bundles.tolist())
        if givens:
            _impose(given_lemmas, lemmas)
        return Candidates(owners, bundles, probabilities, lemmas)

    def _bundles(self, words: State, is_given: np.ndarray) -> _Bundles:
        network, alphabet, count = self._network, self._network.tag_alphabet, len(is_given)
        if alphabet is None:
            return _Bundles.predicted(np.arange(count), objects([EMPTY_BUNDLE] * count), np.ones(count))
        widths = np.where(is_given, _BEAM_FOR_GIVENS, self._settings.bundle_beam)
        margins = np.where(is_given, _MARGIN_FOR_GIVENS, self._settings.bundle_margin)
        steps = np.full(count, _MOST_LABELS)
        groups = search(network.tag_step, network.start_tags(words), alphabet.ends, widths, margins, steps)
        parts = [
            (rows, objects(alphabet.decode(symbols.T.tolist())), np.exp(scores, dtype=float))
            for rows, scores, symbols in groups
        ]
        if alphabet.ends == alphabet.size:  # Every symbol ends a sequence, so one step finished every word.
            return _Bundles.predicted(*parts[0])
        unfinished = np.setdiff1d(np.arange(count), np.concatenate([group.owners for group in groups]))
        columns = _joined([*parts, (unfinished, objects([EMPTY_BUNDLE] * len(unfinished)), np.zeros(len(unfinished)))])
        if (kept := within_widths(columns[0], columns[2], widths)) is not None:
            columns = [column[kept] for column in columns]
        return _Bundles.predicted(*columns)

    def _obey(self, batch: Batch, found: _Bundles, is_given: np.ndarray, givens: Givens) -> _Bundles:
        """Keeps what fits the givens. `is_given` marks the candidates that they apply to."""
        if not is_given.any():
            return found
        best_first = is_given.nonzero()[0][np.argsort(-found.probabilities[is_given], kind="stable")]
        by_row: dict[int, list[tuple[Bundle, float]]] = {}
        for row, bundle, probability in zip(*(column[best_first].tolist() for column in found[:3]), strict=True):
            by_row.setdefault(row, []).append((bundle, probability))
        positions = batch.positions.tolist()
        rows, bundles, weights, lemmas = zip(
            *[
                (row, bundle, weight, given.lemma)
                for row, options in by_row.items()
                for given in givens[positions[row]]
                for bundle, weight in self._fitting(given, options)
            ],
            strict=True,
        )
        owners = np.array(rows)
        obeying = (owners, objects(bundles), weights / np.bincount(owners, weights)[owners], objects(lemmas))
        return _Bundles(*_joined([[column[~is_given] for column in found], obeying]))

    def _fitting(self, given: Given, options: list[tuple[Bundle, float]]) -> list[tuple[Bundle, float]]:
        _, wanted, complete = given
        if fitting := [(b, max(p, _UNLIKELY)) for b, p in options if self._fits(wanted, complete, b)]:
            return fitting[:3]
        # The network did not think of this bundle. It can still supply a missing part of speech.
        best = labels_of(options[0][0])
        parts_of_speech = [label for label in best if label.startswith(("UPOS=", "XPOS="))]
        overlap = len(set(best).intersection(labels_of(wanted)))
        return [(self._scheme.bundle(labels_of(wanted) + parts_of_speech), _UNLIKELY * (1 + overlap) / _MOST_LABELS)]


def _impose(given: np.ndarray, lemmas: Lemmas) -> None:
    rows = given.astype(bool).nonzero()[0]
    # Among the user's entries, one whose lemma the model agrees with is the likelier.
    evidence = np.where(lemmas.best[rows] == given[rows], 3.0, 1.0)
    for column, values in zip(lemmas, Lemmas.guessed(given[rows], 1.0)._replace(evidence=evidence), strict=True):
        column[rows] = values
    lemmas.in_lexicon[rows] = lemmas.is_known[rows] = True


def _joined(parts: Sequence[Sequence[np.ndarray]]) -> list[np.ndarray]:
    return list(parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True)))
