"""Finds the likeliest bundles for the words of one batch."""

from typing import NamedTuple

import numpy as np

from morph_allen.decoding.beam_search import Step, search, within_widths
from morph_allen.decoding.settings import SearchSettings
from morph_allen.decoding.tag_masks import TagMasks
from morph_allen.morphology.inventory import Inventory
from morph_allen.morphology.patterns import TagPattern
from morph_allen.morphology.schemes import EMPTY_BUNDLE
from morph_allen.network.arrays import joined, objects, taken
from morph_allen.network.protocol import Network, State

_MOST_LABELS = 32


class Bundles(NamedTuple):
    """A row for each candidate bundle, and at least one for each word. `owners` says whose it is."""

    owners: np.ndarray
    bundles: np.ndarray
    probabilities: np.ndarray

    @classmethod
    def empty(cls, owners: np.ndarray, probability: float) -> "Bundles":
        return cls(owners, objects([EMPTY_BUNDLE] * len(owners)), np.full(len(owners), probability))


class Tagger:
    def __init__(self, network: Network, inventory: Inventory) -> None:
        self._network = network
        self._masks = TagMasks(inventory, network.tag_alphabet) if network.tag_alphabet else None

    def __call__(
        self, words: State, count: int, beams: list[SearchSettings], patterns: list[TagPattern] | None = None
    ) -> list[Bundles]:
        """What each of the `beams` finds. `words` has `count` rows, and `patterns`, if given, one for each."""
        if self._masks is None:
            return [Bundles.empty(np.arange(count), 1.0) for _ in beams]
        step: Step = self._network.tag_step
        state = self._network.start_tags(words)
        if patterns:
            step, state = self._masks.constrained(step, state, patterns)
        first = step(state, np.zeros(count, dtype=np.int64))

        def step_after_first(state: State, previous: np.ndarray) -> tuple[np.ndarray, State]:
            return step(state, previous) if previous.any() else first

        return [self._search(step_after_first, state, count, settings) for settings in beams]

    def _search(self, step: Step, state: State, count: int, settings: SearchSettings) -> Bundles:
        alphabet = self._network.tag_alphabet
        assert alphabet is not None
        widths, margins = np.full(count, settings.bundle_beam), np.full(count, settings.bundle_margin)
        parts = [
            Bundles(
                group.owners,
                objects(alphabet.decode(group.symbols.T.tolist())),
                np.exp(group.log_probabilities, dtype=float),
            )
            for group in search(step, state, alphabet.ends, widths, margins, np.full(count, _MOST_LABELS))
        ]
        if alphabet.ends == alphabet.size:  # Every symbol ends a sequence, so one step finished every word.
            return parts[0]
        unfinished = np.setdiff1d(np.arange(count), np.concatenate([part.owners for part in parts]))
        found = joined([*parts, Bundles.empty(unfinished, 0.0)])
        # Sequences that finished at different steps may together be more than the beam holds.
        kept = within_widths(found.owners, found.probabilities, widths)
        return found if kept is None else taken(found, kept)
