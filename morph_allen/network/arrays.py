"""From lists to numpy arrays, with no Python call for each item."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import Any, TypeVar

import numpy as np

Item = TypeVar("Item")
Table = TypeVar("Table", bound=tuple)


def each(function: Callable[[Item], Any], items: Sequence[Item], dtype: type) -> np.ndarray:
    return np.fromiter(map(function, items), dtype, len(items))


def objects(items: Sequence[object]) -> np.ndarray:
    return np.fromiter(items, object, len(items))


def numbered_distinct(items: Iterable[Item]) -> tuple[list[Item], np.ndarray]:
    """The distinct items, and where each item is among them."""
    numbers: dict[Item, int] = defaultdict(count().__next__)
    positions = np.fromiter(map(numbers.__getitem__, items), np.int64)
    return list(numbers), positions


def joined(tables: Sequence[Table]) -> Table:
    """The rows of all the tables. A table is a named tuple of arrays, or of further tables, of one length."""
    if len(tables) == 1:
        return tables[0]
    columns = zip(*tables, strict=True)
    return type(tables[0])(*(joined(own) if isinstance(own[0], tuple) else np.concatenate(own) for own in columns))


def taken(table: Table, rows: np.ndarray) -> Table:
    return type(table)(*(column[rows] for column in table))


def merged(table: Table) -> Table:
    """One row in place of all that differ only in the last column, which is summed."""
    *keys, values = table
    distinct, numbers = numbered_distinct(zip(*map(np.ndarray.tolist, keys), strict=True))
    if len(distinct) == len(numbers):
        return table
    _, firsts = np.unique(numbers, return_index=True)
    columns = [*(column[firsts] for column in keys), np.bincount(numbers, values)]
    return type(table)(*columns)
