"""Runs the network over sentences, and collects each word's candidate analyses."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from morph_allen.decoding.lemmatizer import Lemmas, Lemmatizer
from morph_allen.decoding.preparation import Prepared
from morph_allen.decoding.queries import Queries
from morph_allen.decoding.settings import SearchSettings
from morph_allen.decoding.tagger import Bundles, Tagger
from morph_allen.morphology.forms import clipped
from morph_allen.morphology.inventory import Inventory
from morph_allen.morphology.lexicon import Lexicon
from morph_allen.morphology.patterns import TagPattern, with_given_features
from morph_allen.morphology.recasing import Recaser
from morph_allen.morphology.schemes import Bundle
from morph_allen.network.arrays import joined, objects
from morph_allen.network.batching import batches
from morph_allen.network.protocol import Network, State, select

# Each word has a score for every bundle, so a large tag set needs smaller batches to fit the same memory.
_BATCH_SCORES = 2**20
# What stands for the probability of a given bundle or lemma that the model would never have thought of.
_UNLIKELY = 1e-3


class Candidates(NamedTuple):
    """A row for each candidate bundle, and at least one for each word. `owners` are positions of words."""

    owners: np.ndarray
    bundles: np.ndarray
    probabilities: np.ndarray
    lemmas: Lemmas
    is_lemma_given: np.ndarray

    def weights(self) -> np.ndarray:
        """By which a word's candidates are ranked: the bundle's probability, and how well its lemmas are attested."""
        return self.probabilities * self.lemmas.evidence


class _Fitted(NamedTuple):
    """A bundle of the model's, brought into line with what was given: for the lemma decoder, and as it is written."""

    full: Bundle
    written: Bundle
    factor: float


class CandidateFinder:
    def __init__(
        self,
        network: Network,
        inventory: Inventory,
        lexicon: Lexicon,
        recaser: Recaser,
        settings: SearchSettings,
        treebank: int,
        with_other_lemmas: bool,
    ) -> None:
        self._network, self._inventory, self._treebank = network, inventory, treebank
        self._batch_words = settings.batch_words
        if network.tag_alphabet:
            self._batch_words = min(settings.batch_words, 1 + _BATCH_SCORES // network.tag_alphabet.size)
        self._recaser = recaser
        self._tagger = Tagger(network, inventory, settings)
        self._lemmatizer = Lemmatizer(network, lexicon, settings, treebank, with_other_lemmas)
        self._fitted = lru_cache(maxsize=2**14)(self._fit)

    def __call__(self, prepared: Prepared, lengths: list[int], queries: Queries | None = None) -> Candidates:
        """`prepared` holds all the words in order, and `lengths` says where sentences end."""
        network = self._network
        # Until the end, a candidate's owner is its query. Where nothing is given, each word is one query.
        parts: list[Bundles] = []
        lemma_parts: list[Lemmas] = []
        for batch in batches(clipped(prepared.forms), lengths, self._batch_words * network.batch_scale):
            words = network.encode(
                batch.sentences, self._treebank, prepared.is_caseless[batch.read, None].astype(np.int64)
            )
            rows, owners = batch.rows, batch.positions
            if queries:
                owners, places = queries.of_words(batch.positions)
                rows = rows[places]
            if len(rows) > len(batch.rows) or len(batch.rows) < len(batch.read):
                words = select(words, rows)
            found = self._tagger(words, len(rows), queries.patterns[owners].tolist() if queries else None)
            parts.append(found._replace(owners=owners[found.owners]))
            if network.lemmas_need_context:
                lemma_parts.append(self._lemmas(prepared, parts[-1], queries, select(words, found.owners)))
        found = joined(parts)
        lemmas = joined(lemma_parts) if network.lemmas_need_context else self._lemmas(prepared, found, queries)
        if queries:
            return self._obeying(found, lemmas, queries)
        return Candidates(
            found.owners, found.bundles, found.probabilities, lemmas, np.zeros(len(found.owners), dtype=bool)
        )

    def _lemmas(
        self, prepared: Prepared, found: Bundles, queries: Queries | None, words: State | None = None
    ) -> Lemmas:
        positions, bundles = found.owners, found.bundles.tolist()
        if queries:
            positions = queries.words[found.owners]
            bundles = [fitted.full for fitted in map(self._fitted, queries.patterns[found.owners], bundles)]
        forms = list(map(prepared.folded.__getitem__, positions.tolist()))
        # Where the sentence's case says nothing, the bundle says which case the word would have had.
        for row in prepared.is_caseless[positions].nonzero()[0].tolist():
            forms[row] = self._recaser.for_bundle(forms[row], bundles[row])
        return self._lemmatizer(forms, bundles, words)

    def _fit(self, pattern: TagPattern, bundle: Bundle) -> _Fitted:
        full = self._inventory.bundle_index.merged(pattern, bundle)
        written = with_given_features(pattern, full, self._inventory.scheme)
        return _Fitted(full, written, 1.0 if full == bundle else _UNLIKELY)

    def _obeying(self, found: Bundles, lemmas: Lemmas, queries: Queries) -> Candidates:
        """Puts in what was given. Its probabilities stay the model's own, so they also choose among the queries."""
        fitted = list(map(self._fitted, queries.patterns[found.owners], found.bundles))
        given = queries.lemmas[found.owners]
        for row in (given.astype(bool) & (given != lemmas.best)).nonzero()[0].tolist():
            probability = dict(lemmas.others[row]).get(given[row], _UNLIKELY)
            lemmas.best[row], lemmas.probability[row] = given[row], probability
            lemmas.in_lexicon[row] = lemmas.is_known[row] = False
            lemmas.evidence[row] *= probability
        lemmas.others[given.astype(bool)] = objects([()])
        probabilities = found.probabilities * [own.factor for own in fitted]
        return Candidates(
            queries.words[found.owners],
            objects([own.written for own in fitted]),
            probabilities,
            lemmas,
            given.astype(bool),
        )
