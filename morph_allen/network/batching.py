"""Groups sentences of like length into batches, and cuts very long ones into overlapping windows."""

from collections.abc import Iterable, Iterator, Sized
from typing import NamedTuple, TypeVar

import numpy as np

WINDOW = 256
_OVERLAP = 24

SizedT = TypeVar("SizedT", bound=Sized)


class Batch(NamedTuple):
    """`rows` picks the batch's words that are not mere context. `positions` gives their place among all the words."""

    sentences: list[list[str]]
    rows: np.ndarray
    positions: np.ndarray


def batches(forms: list[str], lengths: Iterable[int], batch_words: int) -> Iterator[Batch]:
    """`forms` holds the words of all sentences in order. A batch holds `batch_words`, padding included."""
    windows = sorted(_windows(lengths), key=lambda window: window[1] - window[0])
    start = 0
    for end, (first, last, _, _) in enumerate(windows):
        padded = (last - first) * (end + 1 - start)
        if padded > batch_words and end > start:
            yield _batch(forms, windows[start:end])
            start = end
    if windows:
        yield _batch(forms, windows[start:])


def chunks(sentences: Iterable[SizedT], words: int) -> Iterator[list[SizedT]]:
    """Reads just enough of a stream at a time to fill good batches."""
    chunk, size = [], 0
    for sentence in sentences:
        chunk.append(sentence)
        size += len(sentence) or 1
        if size >= words:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _windows(lengths: Iterable[int]) -> Iterator[tuple[int, int, int, int]]:
    """Yields the span that the network reads, and the span inside it that it answers for."""
    start = 0
    for length in lengths:
        end = start + length
        stride = WINDOW if length <= WINDOW else WINDOW - 2 * _OVERLAP
        for first in range(start, end, stride):
            last = min(first + stride, end)
            yield max(start, first - _OVERLAP), min(end, last + _OVERLAP), first, last
        start = end


def _batch(forms: list[str], windows: list[tuple[int, int, int, int]]) -> Batch:
    starts, ends, firsts, lasts = np.array(windows).T
    lengths = ends - starts
    positions = np.arange(lengths.sum()) + np.repeat(ends - lengths.cumsum(), lengths)
    rows = np.flatnonzero((positions >= np.repeat(firsts, lengths)) & (positions < np.repeat(lasts, lengths)))
    return Batch([forms[start:end] for start, end, _, _ in windows], rows, positions[rows])
