"""Keeps the search for a word's bundle within what the user has given, by masking the scores at each step."""

import numpy as np

from morph_allen.decoding.beam_search import Step
from morph_allen.morphology.alphabets import TagAlphabet
from morph_allen.morphology.givens import ANY_TAGS
from morph_allen.morphology.inventory import Inventory
from morph_allen.morphology.patterns import TagPattern
from morph_allen.network.arrays import numbered_distinct
from morph_allen.network.protocol import State

_FREE = 0
_NODE = "mask_node"
_MOST_CELLS = 2**21


class TagMasks:
    """Each pattern has a tree of the symbol sequences of its nearest bundles. A node masks all but its branches.

    Masked scores are not normalised again, so a probability stays the model's own, whatever was given.
    """

    def __init__(self, inventory: Inventory, alphabet: TagAlphabet) -> None:
        self._inventory, self._alphabet = inventory, alphabet
        self._clear()

    def constrained(self, step: Step, state: State, patterns: list[TagPattern]) -> tuple[Step, State]:
        """The step and the state for a search in which each row keeps to its pattern."""
        if len(self._penalties) * self._alphabet.size > _MOST_CELLS:
            self._clear()
        distinct, places = numbered_distinct(patterns)
        roots = np.array(list(map(self._root, distinct)))[places]

        def masked_step(state: State, previous: np.ndarray) -> tuple[np.ndarray, State]:
            state = dict(state)
            nodes = state.pop(_NODE)
            if previous.any():
                nodes = np.array([self._children.get(branch, _FREE) for branch in zip(nodes, previous, strict=True)])
            log_probabilities, state = step(state, previous)
            masked = (nodes != _FREE).nonzero()[0]
            if len(masked):
                used, rows = np.unique(nodes[masked], return_inverse=True)
                log_probabilities[masked] += np.stack([self._penalties[node] for node in used])[rows]
            return log_probabilities, state | {_NODE: nodes}

        return masked_step, state | {_NODE: roots}

    def _clear(self) -> None:
        # For each node, 0 for a symbol that it allows, and minus infinity for any other.
        self._penalties = [np.zeros(self._alphabet.size, dtype=np.float32)]
        self._children: dict[tuple[int, int], int] = {}
        self._roots = {ANY_TAGS: _FREE}

    def _root(self, pattern: TagPattern) -> int:
        if pattern not in self._roots:
            root = self._new_node()
            for position in self._inventory.bundle_index.nearest(pattern).nonzero()[0]:
                self._add_path(root, self._alphabet.encode(self._inventory.bundles[position]))
            self._roots[pattern] = root
        return self._roots[pattern]

    def _add_path(self, node: int, symbols: list[int]) -> None:
        for symbol in symbols[:-1]:
            self._penalties[node][symbol] = 0
            if (node, symbol) not in self._children:
                self._children[node, symbol] = self._new_node()
            node = self._children[node, symbol]
        self._penalties[node][symbols[-1]] = 0

    def _new_node(self) -> int:
        self._penalties.append(np.full(self._alphabet.size, -np.inf, dtype=np.float32))
        return len(self._penalties) - 1
