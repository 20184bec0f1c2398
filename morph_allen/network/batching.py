"""Groups sentences of like length into batches, and cuts very long ones into overlapping windows."""

from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np

WINDOW = 256
_OVERLAP = 24

Item = TypeVar("Item")


class Batch(NamedTuple):
    """`read` gives each word's place among all the words. `rows` picks those that are not mere context."""

    sentences: list[list[str]]
    read: np.ndarray
    rows: np.ndarray

    @property
    def positions(self) -> np.ndarray:
        return self.read[self.rows]


class _Window(NamedTuple):
    """The network reads the words from `start` to `end`, and answers for those from `own_start` to `own_end`."""

    start: int
    end: int
    own_start: int
    own_end: int


def batches(forms: list[str], lengths: Iterable[int], batch_words: int, overlap: int = _OVERLAP) -> Iterator[Batch]:
    """`forms` holds the words of all sentences in order. A batch holds `batch_words`, padding included."""
    batch: list[_Window] = []
    for window in sorted(_windows(lengths, overlap), key=lambda window: window.end - window.start):
        if batch and (window.end - window.start) * (len(batch) + 1) > batch_words:
            yield _batch(forms, batch)
            batch = []
        batch.append(window)
    if batch:
        yield _batch(forms, batch)


def spans(lengths: Iterable[int]) -> Iterator[tuple[int, int]]:
    """Where each sentence starts and ends among the words of all."""
    return pairwise(accumulate(lengths, initial=0))


def chunks(sentences: Iterable[Item], words: int, length: Callable[[Any], int] = len) -> Iterator[list[Item]]:
    """Reads just enough of a stream at a time to fill good batches."""
    chunk, size = [], 0
    for sentence in sentences:
        chunk.append(sentence)
        size += length(sentence) or 1
        if size >= words:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _windows(lengths: Iterable[int], overlap: int) -> Iterator[_Window]:
    stride = WINDOW - 2 * overlap
    for start, end in spans(lengths):
        if end - start > WINDOW:
            for own_start in range(start, end, stride):
                own_end = min(own_start + stride, end)
                yield _Window(max(start, own_start - overlap), min(end, own_end + overlap), own_start, own_end)
        elif end > start:
            yield _Window(start, end, start, end)


def _batch(forms: list[str], windows: list[_Window]) -> Batch:
    starts, ends, own_starts, own_ends = np.array(list(zip(*windows, strict=True)))
    lengths = ends - starts
    read = np.arange(lengths.sum()) + np.repeat(ends - lengths.cumsum(), lengths)
    rows = np.flatnonzero((read >= np.repeat(own_starts, lengths)) & (read < np.repeat(own_ends, lengths)))
    return Batch([forms[window.start : window.end] for window in windows], read, rows)
