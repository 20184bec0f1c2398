"""From a form and a bundle to lemmas: the lexicon first, then the decoder."""

import math
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from morph_allen.corpus.sentence import BLANK
from morph_allen.decoding.beam_search import Hypotheses, best_of_each, search
from morph_allen.decoding.settings import SearchSettings
from morph_allen.morphology.forms import LONGEST_FORM, addresses_in
from morph_allen.morphology.lexicon import Lexicon
from morph_allen.morphology.schemes import Bundle
from morph_allen.network.arrays import each, objects
from morph_allen.network.protocol import Network, State, select
from morph_allen.network.row_cache import RowCache

_CACHED_PAIRS = 40_000
_CACHED_CHARACTERS = 2_000_000
_BATCH_CHARACTERS = 8_000
_EXTRA_STEPS = 12


class Lemmas(NamedTuple):
    """A row for each form and bundle: its best lemma, and what speaks for it.

    `evidence` is the factor by which the training data favours this form and bundle's lemmas. `others` holds
    tuples of the other lemmas with their probabilities, if they were asked for.
    """

    best: np.ndarray
    probability: np.ndarray
    in_lexicon: np.ndarray
    is_known: np.ndarray
    evidence: np.ndarray
    others: np.ndarray

    @classmethod
    def guessed(cls, lemmas: np.ndarray, probability: float) -> "Lemmas":
        others = np.empty(len(lemmas), dtype=object)
        others.fill(())
        in_lexicon, is_known = np.zeros((2, len(lemmas)), dtype=bool)
        return cls(lemmas, np.full(len(lemmas), probability), in_lexicon, is_known, np.ones(len(lemmas)), others)


class Lemmatizer:
    """Decodes each distinct form and bundle once, unless the decoder also reads the sentence."""

    def __init__(
        self, network: Network, lexicon: Lexicon, settings: SearchSettings, treebank: int, with_others: bool = False
    ) -> None:
        self._network = network
        self._lexicon = lexicon
        self._settings = settings
        self._treebank = treebank
        self._with_others = with_others
        self._bonus = math.exp(settings.known_lemma_bonus)
        self._cache = RowCache(self._find, _CACHED_PAIRS)
        self._characters_met = 0

    def __call__(self, forms: Sequence[str], bundles: Sequence[Bundle], words: State | None = None) -> Lemmas:
        """`words` has a row for each form, where the network needs it."""
        pairs = list(zip(forms, bundles, strict=True))
        if self._network.lemmas_need_context:
            return self._find(pairs, words)
        if self._characters_met > _CACHED_CHARACTERS:
            self._cache.clear()
            self._characters_met = 0
        rows = self._cache.rows(pairs)
        return Lemmas(*(column[rows] for column in self._cache.columns))

    def _find(self, pairs: list[tuple[str, Bundle]], words: State | None = None) -> Lemmas:
        """The form itself stands as its lemma wherever neither lexicon nor decoder gives one."""
        forms, bundles = [form for form, _ in pairs], [bundle for _, bundle in pairs]
        lengths = each(len, forms, np.int64)
        self._characters_met += int(lengths.sum())
        if self._network.lemma_alphabet is None:
            return Lemmas.guessed(objects([BLANK] * len(pairs)), 1.0)
        found = Lemmas.guessed(objects(forms), 0.5)
        if self._settings.use_lexicon:
            self._look_up(pairs, self._lexicon.has_each(forms), found)
        # The decoder has no grounds to change an address, or a word in a script that it never saw.
        foreign = each(self._lexicon.known_characters.isdisjoint, forms, bool)
        foreign[addresses_in(forms)] = True
        waiting = (~(found.in_lexicon | foreign) & (lengths <= LONGEST_FORM)).nonzero()[0]
        if len(waiting):
            self._weigh(*self._decode(found.best, objects(bundles), lengths, waiting, words), found)
        return found

    def _look_up(self, pairs: list[tuple[str, Bundle]], is_seen: list[bool], found: Lemmas) -> None:
        positions, lemmas, probabilities = [], [], []
        for position in compress(range(len(pairs)), is_seen):
            if seen := self._lexicon.lemmas(*pairs[position]):
                lemma, count = seen[0]
                total = count + 0.05
                if len(seen) > 1:
                    total += sum(times for _, times in seen[1:])
                    found.others[position] = tuple((other, times / total) for other, times in seen[1:])
                positions.append(position)
                lemmas.append(lemma)
                probabilities.append(count / total)
        rows = np.array(positions, dtype=np.int64)
        found.best[rows], found.probability[rows], found.evidence[rows] = objects(lemmas), probabilities, self._bonus
        found.in_lexicon[rows] = found.is_known[rows] = True

    def _decode(
        self, forms: np.ndarray, bundles: np.ndarray, lengths: np.ndarray, waiting: np.ndarray, words: State | None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The owner, spelling and probability of each distinct lemma that the decoder proposes."""
        alphabet, settings = self._network.lemma_alphabet, self._settings
        assert alphabet is not None
        found = list(self._search(forms, bundles, lengths, waiting, words))
        owners = np.concatenate([group.owners for group in found])
        probabilities = np.exp(np.concatenate([group.log_probabilities for group in found], dtype=float))
        spelled = [
            lemma.strip(" ")
            for group in found
            for lemma in alphabet.decode(forms[group.owners].tolist(), group.symbols.T.tolist())
        ]
        lemmas = objects(spelled)
        probabilities *= (probabilities > settings.min_lemma_probability) & lemmas.astype(bool)
        # Two sequences of symbols may spell one lemma. Its owner and its 64-bit hash tell it from all the others.
        _, first, numbers = np.unique(each(hash, spelled, np.int64) ^ owners, return_index=True, return_inverse=True)
        probabilities[first] = np.bincount(numbers, probabilities)
        kept = np.sort(first[probabilities[first] > 0])
        return owners[kept], lemmas[kept], probabilities[kept]

    def _search(
        self, forms: np.ndarray, bundles: np.ndarray, lengths: np.ndarray, waiting: np.ndarray, words: State | None
    ) -> Iterator[Hypotheses]:
        network, settings = self._network, self._settings
        assert network.lemma_alphabet is not None
        waiting = waiting[lengths[waiting].argsort(kind="stable")]
        while len(waiting):
            size = network.batch_scale * _BATCH_CHARACTERS // (lengths[waiting[-1]] + 4)
            batch, waiting = waiting[-size:], waiting[:-size]
            own = words and select(words, batch)
            for group in search(
                network.lemma_step,
                network.start_lemmas(forms[batch].tolist(), bundles[batch].tolist(), self._treebank, own),
                network.lemma_alphabet.ends,
                widths=np.full(len(batch), settings.lemma_beam),
                margins=np.full(len(batch), settings.lemma_margin),
                max_steps=2 * lengths[batch] + _EXTRA_STEPS,
            ):
                yield Hypotheses(batch[group.owners], *group[1:])

    def _weigh(self, owners: np.ndarray, lemmas: np.ndarray, probabilities: np.ndarray, found: Lemmas) -> None:
        """Gives the bonus to lemmas that training saw, and keeps each owner's best."""
        known = each(self._lexicon.known_lemmas.__contains__, lemmas.tolist(), bool)
        weights = np.where(known, self._bonus * probabilities, probabilities)
        totals = 1 + np.bincount(owners, weights - probabilities)[owners]
        shares, best = weights / totals, best_of_each(owners, weights, len(found.best))
        rows = owners[best]
        found.best[rows], found.probability[rows] = lemmas[best], shares[best]
        found.is_known[rows], found.evidence[rows] = known[best], totals[best]
        if self._with_others:
            for owner, *other in zip(*(np.delete(c, best).tolist() for c in (owners, lemmas, shares)), strict=True):
                found.others[owner] += (tuple(other),)
