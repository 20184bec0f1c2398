"""Runs the network over sentences, and collects each word's candidate analyses."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from morph_allen.decoding.beam_search import best_of_each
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
from morph_allen.network.arrays import joined, objects, taken
from morph_allen.network.batching import batches
from morph_allen.network.protocol import Network, State, select

# Each word has a score for every bundle, so a large tag set needs smaller batches to fit the same memory.
_BATCH_SCORES = 2**19
# What stands for the probability of a given bundle or lemma that the model would never have thought of.
_UNLIKELY = 1e-3


class Candidates(NamedTuple):
    """A row for each candidate bundle, and at least one for each word. `owners` are positions of words."""

    owners: np.ndarray
    bundles: np.ndarray
    probabilities: np.ndarray
    lemmas: Lemmas
    is_lemma_given: np.ndarray

    @classmethod
    def of(cls, found: Bundles, lemmas: Lemmas) -> "Candidates":
        return cls(found.owners, found.bundles, found.probabilities, lemmas, np.zeros(len(found.owners), dtype=bool))

    def weights(self) -> np.ndarray:
        """By which a word's candidates are ranked: the bundle's probability, and how well its lemmas are attested."""
        return self.probabilities * self.lemmas.evidence


class _Fitted(NamedTuple):
    """A bundle of the model's, brought into line with what was given: for the lemma decoder, and as it is written."""

    full: Bundle
    written: Bundle
    factor: float


class Found(NamedTuple):
    """The best analysis is chosen among `candidates`, and so is the same whether or not `alternatives` are sought."""

    candidates: Candidates
    alternatives: Candidates | None = None


class CandidateFinder:
    def __init__(
        self,
        network: Network,
        inventory: Inventory,
        lexicon: Lexicon,
        recaser: Recaser,
        settings: SearchSettings,
        treebank: int,
    ) -> None:
        self._network, self._inventory, self._treebank = network, inventory, treebank
        self._recaser, self._settings = recaser, settings
        self._batch_words = settings.batch_words
        if network.tag_alphabet:
            self._batch_words = min(settings.batch_words, 1 + _BATCH_SCORES // network.tag_alphabet.size)
        self._tagger = Tagger(network, inventory)
        self._lemmatizer = Lemmatizer(network, lexicon, settings, treebank)
        # Each has its cache, so only one is kept for alternatives.
        self._wide_lemmatizer = lru_cache(maxsize=1)(lambda wide: Lemmatizer(network, lexicon, wide, treebank))
        self._fitted = lru_cache(maxsize=2**14)(self._fit)

    def __call__(
        self, prepared: Prepared, lengths: list[int], queries: Queries | None, top: int, only_best: bool
    ) -> Found:
        """`prepared` holds all the words in order, and `lengths` says where sentences end.

        `only_best` leaves out candidates that cannot win, which a confidence would need.
        """
        network, settings = self._network, self._settings
        beams = [settings]
        if top > 1:
            beams.append(settings.for_alternatives(top))
            self._lemmatizer.expect_alternatives()
        # Until the end, a candidate's owner is its query. Where nothing is given, each word is one query.
        bundles: list[list[Bundles]] = [[] for _ in beams]
        lemmas: list[list[Lemmas]] = [[] for _ in beams]
        for words, owners in self._encoded(prepared, lengths, queries):
            patterns = queries.patterns[owners].tolist() if queries else None
            for number, found in enumerate(self._tagger(words, len(owners), beams, patterns)):
                bundles[number].append(owned := found._replace(owners=owners[found.owners]))
                if network.lemmas_need_context:
                    lemmas[number].append(
                        self._lemmas(prepared, owned, queries, beams[number], select(words, found.owners))
                    )
        if only_best and not queries and not network.lemmas_need_context:
            return Found(self._contenders(prepared, joined(bundles[0])))
        candidates = []
        for beam, found, parts in zip(beams, map(joined, bundles), lemmas, strict=True):
            own = joined(parts) if parts else self._lemmas(prepared, found, queries, beam)
            candidates.append(self._obeying(found, own, queries) if queries else Candidates.of(found, own))
        return Found(*candidates)

    def _encoded(
        self, prepared: Prepared, lengths: list[int], queries: Queries | None
    ) -> Iterator[tuple[State, np.ndarray]]:
        """For each batch, a row for each query, and the queries' numbers."""
        network = self._network
        for batch in batches(clipped(prepared.forms), lengths, self._batch_words * network.batch_scale):
            clues = prepared.is_caseless[batch.read, None].astype(np.int64)
            words = network.encode(batch.sentences, self._treebank, clues)
            rows, owners = batch.rows, batch.positions
            if queries:
                owners, places = queries.of_words(batch.positions)
                rows = rows[places]
            is_same = len(rows) == len(batch.rows) == len(batch.read)
            yield words if is_same else select(words, rows), owners

    def _contenders(self, prepared: Prepared, found: Bundles) -> Candidates:
        """Decodes lemmas for each word's likeliest bundle, and then only for those that could still overtake it."""

        def with_lemmas(rows: np.ndarray) -> Candidates:
            own = taken(found, rows)
            return Candidates.of(own, self._lemmas(prepared, own, None, self._settings))

        rows = best_of_each(found.owners, found.probabilities, len(prepared.forms))
        likeliest = with_lemmas(rows)
        could_win = found.probabilities * self._lemmatizer.most_evidence > likeliest.weights()[found.owners]
        could_win[rows] = False
        return joined([likeliest, with_lemmas(could_win.nonzero()[0])]) if could_win.any() else likeliest

    def _lemmas(
        self,
        prepared: Prepared,
        found: Bundles,
        queries: Queries | None,
        beam: SearchSettings,
        words: State | None = None,
    ) -> Lemmas:
        positions, bundles = found.owners, found.bundles.tolist()
        if queries:
            positions = queries.words[found.owners]
            for row, fitted in self._fits(found, queries):
                bundles[row] = fitted.full
        forms = objects(prepared.folded)[positions].tolist()
        # Where the sentence's case says nothing, the bundle says which case the word would have had.
        for row in prepared.is_caseless[positions].nonzero()[0].tolist():
            forms[row] = self._recaser.for_bundle(forms[row], bundles[row])
        is_wider = beam.lemma_beam > self._settings.lemma_beam
        return (self._wide_lemmatizer(beam) if is_wider else self._lemmatizer)(forms, bundles, words)

    def _fits(self, found: Bundles, queries: Queries) -> Iterator[tuple[int, _Fitted]]:
        """For each row whose query gives any tags."""
        rows = queries.gives_tags[found.owners].nonzero()[0]
        fitted = map(self._fitted, queries.patterns[found.owners[rows]].tolist(), found.bundles[rows].tolist())
        return zip(rows.tolist(), fitted, strict=True)

    def _fit(self, pattern: TagPattern, bundle: Bundle) -> _Fitted:
        full = self._inventory.bundle_index.merged(pattern, bundle)
        written = with_given_features(pattern, full, self._inventory.scheme)
        return _Fitted(full, written, 1.0 if full == bundle else _UNLIKELY)

    def _obeying(self, found: Bundles, lemmas: Lemmas, queries: Queries) -> Candidates:
        """Puts in what was given. Its probabilities stay the model's own, so they also choose among the queries."""
        given = queries.lemmas[found.owners]
        for row in (given.astype(bool) & (given != lemmas.best)).nonzero()[0].tolist():
            probability = dict(lemmas.others[row]).get(given[row], _UNLIKELY)
            lemmas.best[row], lemmas.probability[row] = given[row], probability
            lemmas.in_lexicon[row] = lemmas.is_known[row] = False
            lemmas.evidence[row] *= probability
        lemmas.others[given.astype(bool)] = objects([()])
        bundles, probabilities = found.bundles.copy(), found.probabilities.copy()
        for row, fitted in self._fits(found, queries):
            bundles[row], probabilities[row] = fitted.written, probabilities[row] * fitted.factor
        return Candidates(queries.words[found.owners], bundles, probabilities, lemmas, given.astype(bool))
