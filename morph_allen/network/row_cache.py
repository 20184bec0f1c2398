"""A bounded cache whose values are rows of arrays, so that a lookup needs no Python call for each key."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import count, islice
from typing import Generic, TypeVar

import numpy as np

Key = TypeVar("Key", bound=Hashable)


class RowCache(Generic[Key]):
    """`compute` gives, for distinct keys, arrays with a row for each. The cache starts anew when it is full.

    A new `capacity` counts from the next start.
    """

    def __init__(self, compute: Callable[[list[Key]], Sequence[np.ndarray]], capacity: int) -> None:
        self._compute, self.capacity = compute, capacity
        self.clear()

    def __len__(self) -> int:
        return len(self._rows)

    def clear(self) -> None:
        self._rows: dict[Key, int] = defaultdict(count().__next__)
        self.columns: list[np.ndarray] = []

    def rows(self, keys: Sequence[Key]) -> np.ndarray:
        """Each key's row in `columns`, until the next call."""
        held = len(self._rows)
        try:
            rows = np.fromiter(map(self._rows.__getitem__, keys), np.int64, len(keys))
            if held and len(self._rows) > len(self.columns[0]):
                self.clear()
                return self.rows(keys)
            if new := list(islice(reversed(self._rows), len(self._rows) - held))[::-1]:
                self._store(held, self._compute(new))
        except BaseException:  # Even after Ctrl-C, no key may be left with a row that was never filled.
            self.clear()
            raise
        return rows

    def _store(self, start: int, computed: Sequence[np.ndarray]) -> None:
        if not start:
            self.columns = [np.empty((max(self.capacity, len(c)), *c.shape[1:]), c.dtype) for c in computed]
        for column, values in zip(self.columns, computed, strict=True):
            column[start : start + len(values)] = values
