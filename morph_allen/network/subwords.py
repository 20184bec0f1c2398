"""Cuts sentences into windows of a transformer's subwords."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

_CACHED_FORMS = 100_000
_MOST_SUBWORDS = 24


class Framing(NamedTuple):
    """The ids that `start` and `end` a window, how many subwords there is `room` for between them, and a stand-in.

    `with_last` sets the vector of a word's last subword beside the mean of all.
    """

    start: list[int]
    end: list[int]
    room: int
    unknown: int
    with_last: bool = False


class Windows(NamedTuple):
    """The arrays have a row for each subword: its window, its place there, and its word."""

    ids: list[list[int]]
    rows: np.ndarray
    columns: np.ndarray
    words: np.ndarray

    @property
    def lasts(self) -> np.ndarray:
        """The row of each word's last subword."""
        return np.bincount(self.words).cumsum() - 1


class Subwords:
    """`encode` gives the ids of each text. No window holds more than one sentence."""

    def __init__(self, encode: Callable[[list[str]], list[list[int]]], framing: Framing) -> None:
        self._encode, self.framing = encode, framing
        self._of_forms: dict[str, list[int]] = {}

    def __call__(self, sentences: list[list[str]]) -> Windows:
        self._split_new_forms(sentences)
        windows: list[list[int]] = []
        places: list[tuple[int, int, int]] = []
        word = 0
        for forms in sentences:
            for position, subwords in enumerate(map(self._of_forms.__getitem__, forms)):
                if not position or len(windows[-1]) + len(subwords) > self.framing.room:
                    windows.append(self.framing.start.copy())
                places += [(len(windows) - 1, len(windows[-1]) + at, word) for at in range(len(subwords))]
                windows[-1] += subwords
                word += 1
        return Windows([window + self.framing.end for window in windows], *np.array(places).T)

    def _split_new_forms(self, sentences: list[list[str]]) -> None:
        """A word with no subwords, such as a zero-width space, reads as the unknown one."""
        if len(self._of_forms) > _CACHED_FORMS:
            self._of_forms.clear()
        if not (new := list({form for forms in sentences for form in forms if form not in self._of_forms})):
            return
        half = min(_MOST_SUBWORDS, self.framing.room // 2) // 2
        for form, ids in zip(new, self._encode([" " + form for form in new]), strict=True):
            self._of_forms[form] = (ids if len(ids) <= 2 * half else ids[:half] + ids[-half:]) or [self.framing.unknown]
