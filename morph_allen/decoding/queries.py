"""What the search is asked: one query for each analysis that the user allows a word."""

from collections.abc import Sequence
from itertools import chain
from operator import attrgetter

import numpy as np

from morph_allen.morphology.givens import ANY_TAGS, Given
from morph_allen.network.arrays import each


class Queries:
    """`options` has at least one entry for each word. The arrays have a row for each query."""

    def __init__(self, options: Sequence[Sequence[Given]]) -> None:
        givens = list(chain.from_iterable(options))
        self._counts = each(len, options, np.int64)
        self._firsts = self._counts.cumsum() - self._counts
        self.words = np.repeat(np.arange(len(options)), self._counts)
        self.patterns = each(attrgetter("tags"), givens, object)
        self.gives_tags = each(ANY_TAGS.__ne__, self.patterns.tolist(), bool)
        self.lemmas = each(attrgetter("lemma"), givens, object)

    def of_words(self, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The queries of these words and, for each query, its word's place among them."""
        places = np.repeat(np.arange(len(words)), self._counts[words])
        rank_in_word = np.arange(len(places)) - places.searchsorted(places)
        return self._firsts[words][places] + rank_in_word, places
