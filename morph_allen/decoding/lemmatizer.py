"""From a form and a bundle to lemmas: the lexicon first, then the decoder."""

import math
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from morph_allen.corpus.sentence import BLANK
from morph_allen.decoding.beam_search import Hypotheses, best_of_each, search
from morph_allen.decoding.settings import SearchSettings
from morph_allen.morphology.forms import LONGEST_FORM
from morph_allen.morphology.grounds import Grounds
from morph_allen.morphology.lexicon import Lexicon
from morph_allen.morphology.schemes import Bundle
from morph_allen.network.arrays import each, merged, objects, taken
from morph_allen.network.protocol import Network, State, select
from morph_allen.network.row_cache import RowCache

_CACHED_PAIRS = 40_000
_CACHED_PAIRS_WITH_ALTERNATIVES = 120_000
_CACHED_CHARACTERS = 2_000_000
_BATCH_CHARACTERS = 6_000
_EXTRA_STEPS = 12
# The count that the lexicon sets aside for a lemma that it has not seen.
_UNSEEN_COUNT = 0.05


class Lemmas(NamedTuple):
    """A row for each form and bundle: its best lemma, and what speaks for it.

    `evidence` is the factor by which the training data favours this form and bundle's lemmas. `others` holds
    tuples of the other lemmas with their probabilities.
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


class _Proposals(NamedTuple):
    """A row for each distinct lemma that the decoder proposes. `owners` says for which form and bundle."""

    owners: np.ndarray
    lemmas: np.ndarray
    probabilities: np.ndarray


class Lemmatizer:
    """Decodes each distinct form and bundle once, unless the decoder also reads the sentence."""

    def __init__(self, network: Network, lexicon: Lexicon, settings: SearchSettings, treebank: int) -> None:
        self._network = network
        self._lexicon = lexicon
        self._settings = settings
        self._treebank = treebank
        self._grounds = Grounds(lexicon) if settings.grounded_lemmas else None
        self._bonus = math.exp(settings.known_lemma_bonus)
        self.most_evidence = max(1.0, self._bonus)
        self._cache = RowCache(self._find, _CACHED_PAIRS)
        self._characters_met = 0

    def __call__(self, forms: Sequence[str], bundles: Sequence[Bundle], words: State | None = None) -> Lemmas:
        """`words` has a row for each form, where the network needs it."""
        pairs = list(zip(forms, bundles, strict=True))
        if self._network.lemmas_need_context:
            return self._find(pairs, words)
        if self._characters_met > _CACHED_CHARACTERS:
            self.forget()
        rows = self._cache.rows(pairs)
        return taken(Lemmas(*self._cache.columns), rows)

    def expect_alternatives(self) -> None:
        """Each form then comes with several bundles, which would soon fill the cache."""
        self._cache.capacity = _CACHED_PAIRS_WITH_ALTERNATIVES

    def forget(self) -> None:
        self._cache.clear()
        self._characters_met = 0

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
        is_decoded = ~found.in_lexicon & (lengths <= LONGEST_FORM)
        if self._grounds:
            is_decoded[self._grounds.own_lemmas(forms)] = False
        if is_decoded.any():
            hypotheses = self._search(found.best, objects(bundles), lengths, is_decoded.nonzero()[0], words)
            self._weigh(self._proposals(found.best, list(hypotheses)), found)
        return found

    def _look_up(self, pairs: list[tuple[str, Bundle]], is_seen: list[bool], found: Lemmas) -> None:
        positions, lemmas, probabilities = [], [], []
        for position in compress(range(len(pairs)), is_seen):
            if seen := self._lexicon.lemmas(*pairs[position]):
                lemma, count = seen[0]
                total = count + _UNSEEN_COUNT
                if len(seen) > 1:
                    total += sum(times for _, times in seen[1:])
                    found.others[position] = tuple((other, times / total) for other, times in seen[1:])
                positions.append(position)
                lemmas.append(lemma)
                probabilities.append(count / total)
        rows = np.array(positions, dtype=np.int64)
        found.best[rows], found.probability[rows], found.evidence[rows] = objects(lemmas), probabilities, self._bonus
        found.in_lexicon[rows] = found.is_known[rows] = True

    def _proposals(self, forms: np.ndarray, groups: list[Hypotheses]) -> _Proposals:
        alphabet = self._network.lemma_alphabet
        assert alphabet is not None
        owners = np.concatenate([group.owners for group in groups])
        probabilities = np.exp(np.concatenate([group.log_probabilities for group in groups], dtype=float))
        spelled = [
            lemma.strip(" ")
            for group in groups
            for lemma in alphabet.decode(forms[group.owners].tolist(), group.symbols.T.tolist())
        ]
        proposals = _Proposals(owners, objects(spelled), probabilities)
        is_sound = (probabilities > self._settings.min_lemma_probability) & proposals.lemmas.astype(bool)
        # Two sequences of symbols may spell one lemma, which then has the probability of both.
        proposals = merged(taken(proposals, is_sound))
        if self._grounds:
            has_grounds = map(self._grounds.allow, forms[proposals.owners].tolist(), proposals.lemmas.tolist())
            proposals = taken(proposals, np.fromiter(has_grounds, bool, len(proposals.owners)))
        return proposals

    def _search(
        self, forms: np.ndarray, bundles: np.ndarray, lengths: np.ndarray, waiting: np.ndarray, words: State | None
    ) -> Iterator[Hypotheses]:
        network, settings = self._network, self._settings
        assert network.lemma_alphabet is not None
        # Forms of like length share a batch, the longest first.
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
                yield group._replace(owners=batch[group.owners])

    def _weigh(self, proposals: _Proposals, found: Lemmas) -> None:
        """Gives the bonus to lemmas that training saw, and puts each owner's best into `found`."""
        owners, lemmas, probabilities = proposals
        known = each(self._lexicon.known_lemmas.__contains__, lemmas.tolist(), bool)
        weights = np.where(known, self._bonus * probabilities, probabilities)
        # All of an owner's lemmas, proposed or not, had a probability of 1 before the bonus.
        totals = 1 + np.bincount(owners, weights - probabilities)[owners]
        shares, best = weights / totals, best_of_each(owners, weights, len(found.best))
        rows = owners[best]
        found.best[rows], found.probability[rows] = lemmas[best], shares[best]
        found.is_known[rows], found.evidence[rows] = known[best], totals[best]
        others = (np.delete(column, best).tolist() for column in (owners, lemmas, shares))
        for owner, lemma, share in zip(*others, strict=True):
            found.others[owner] += ((lemma, share),)
