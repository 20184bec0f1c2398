"""From a form and a bundle to lemmas: the lexicon first, then the decoder."""

import math
from itertools import starmap
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from morph_allen.analysis.network import Network, State, select
from morph_allen.analysis.search import search
from morph_allen.analysis.settings import SearchSettings
from morph_allen.corpus.sentence import BLANK
from morph_allen.morphology.forms import LONGEST_FORM
from morph_allen.morphology.lexicon import Lexicon
from morph_allen.morphology.schemes import Bundle

_CACHED_PAIRS = 40_000
_BATCH_CHARACTERS = 4096
_EXTRA_STEPS = 12
_COUNT = itemgetter(1)


class Lemmas(NamedTuple):
    """The best lemma for a form and bundle, what speaks for it, and the `others` with their probabilities.

    `evidence` is the factor by which the training data favours this form and bundle's lemmas.
    """

    best: str
    probability: float
    in_lexicon: bool
    is_known: bool
    evidence: float
    others: tuple[tuple[str, float], ...] = ()


class Lemmatizer:
    """Decodes each distinct form and bundle once, unless the decoder also reads the sentence."""

    def __init__(self, network: Network, lexicon: Lexicon, settings: SearchSettings, treebank: int) -> None:
        self._network = network
        self._lexicon = lexicon
        self._settings = settings
        self._treebank = treebank
        self._bonus = math.exp(settings.known_lemma_bonus)
        self._cache: dict[tuple[str, Bundle], Lemmas] = {}

    def __call__(self, forms: list[str], bundles: list[Bundle], words: State | None = None) -> list[Lemmas]:
        """`words` has a row for each form, where the network needs it."""
        pairs = list(zip(forms, bundles, strict=True))
        if self._network.lemmas_need_context:
            return self._find(pairs, words)
        cache = self._cache
        if len(cache) > _CACHED_PAIRS:
            cache.clear()
        new = [pair for pair in dict.fromkeys(pairs) if pair not in cache]
        cache.update(zip(new, self._find(new, None), strict=True))
        lemmas = list(map(cache.__getitem__, pairs))
        for pair in new:
            if len(pair[0]) > LONGEST_FORM:
                del cache[pair]
        return lemmas

    def _find(self, pairs: list[tuple[str, Bundle]], words: State | None) -> list[Lemmas]:
        if self._network.lemma_alphabet is None:
            return [Lemmas(BLANK, 1.0, False, False, 1.0)] * len(pairs)
        found = list(starmap(self._without_decoding, pairs))
        waiting = [position for position, lemmas in enumerate(found) if lemmas is None]
        waiting.sort(key=[len(form) for form, _ in pairs].__getitem__)
        while waiting:
            size = self._network.batch_scale * _BATCH_CHARACTERS // (len(pairs[waiting[-1]][0]) + 4)
            batch, waiting = waiting[-size:], waiting[:-size]
            decoded = self._decode([pairs[position] for position in batch], words and select(words, batch))
            for position, lemmas in zip(batch, decoded, strict=True):
                found[position] = lemmas
        return found  # type: ignore[return-value]

    def _without_decoding(self, form: str, bundle: Bundle) -> Lemmas | None:
        if self._settings.use_lexicon and (seen := self._lexicon.lemmas(form, bundle)):
            total = sum(map(_COUNT, seen)) + 0.05
            others = tuple((lemma, count / total) for lemma, count in seen[1:]) if seen[1:] else ()
            return Lemmas(seen[0][0], seen[0][1] / total, True, True, self._bonus, others)
        # The decoder has no grounds to change a word in a script that it never saw.
        return _copy_of(form) if len(form) > LONGEST_FORM or self._lexicon.known_characters.isdisjoint(form) else None

    def _decode(self, pairs: list[tuple[str, Bundle]], words: State | None) -> list[Lemmas]:
        network, settings, alphabet = self._network, self._settings, self._network.lemma_alphabet
        assert alphabet is not None
        forms, bundles = map(list, zip(*pairs, strict=True))
        hypotheses = search(
            network.lemma_step,
            network.start_lemmas(forms, bundles, self._treebank, words),
            alphabet.ends,
            widths=np.full(len(forms), settings.lemma_beam),
            margins=np.full(len(forms), settings.lemma_margin),
            max_steps=2 * np.fromiter(map(len, forms), np.int64) + _EXTRA_STEPS,
        )
        options: list[dict[str, float]] = [{} for _ in forms]
        probabilities = np.exp(hypotheses.log_probabilities).tolist()
        for owner, probability, symbols in zip(
            hypotheses.owners.tolist(), probabilities, hypotheses.symbols, strict=True
        ):
            if probability > settings.min_lemma_probability and (
                lemma := alphabet.decode(forms[owner], symbols).strip(" ")
            ):
                options[owner][lemma] = options[owner].get(lemma, 0.0) + probability
        return list(map(self._weigh, forms, options))

    def _weigh(self, form: str, options: dict[str, float]) -> Lemmas:
        if not options:
            return _copy_of(form)
        known, total = self._lexicon.known_lemmas, 1.0
        for lemma in options:
            if lemma in known:
                total += options[lemma] * (self._bonus - 1)
                options[lemma] *= self._bonus
        best = max(options, key=options.__getitem__)
        probability = options.pop(best) / total
        others = tuple([(lemma, weight / total) for lemma, weight in options.items()]) if options else ()
        return Lemmas(best, probability, False, best in known, total, others)


def _copy_of(form: str) -> Lemmas:
    return Lemmas(form, 0.5, False, False, 1.0)
