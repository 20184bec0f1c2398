"""Cuts text into pieces, between which a token may end: runs of letters, runs of digits and single other characters.

In a script without spaces each grapheme cluster is a piece. No piece ever ends inside a cluster or an address.
"""

from collections.abc import Callable
from enum import IntFlag, auto
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import regex

from morph_allen.morphology.folding import APOSTROPHES, DASHES, QUOTES
from morph_allen.morphology.forms import ADDRESS, may_hold_address
from morph_allen.network.arrays import each, objects
from morph_allen.network.row_cache import RowCache

_CACHED_PIECES = 30_000

# Exactly what str.isspace takes for white space.
_SPACE = r"\s\x1c-\x1f"
UNSPACED_SCRIPTS = (
    r"\p{lb=SA}\p{Ideographic}\p{Hiragana}\p{Katakana}\u3001-\u303f\u30fb\u30fc\uff9e\uff9f\p{Yi}\p{Tibetan}"
)
_LETTER = rf"[\p{{L}}--[{UNSPACED_SCRIPTS}\p{{GCB=Prepend}}\p{{ExtPict}}{APOSTROPHES}]]"
_ATTACHED = r"[\p{GCB=Extend}\p{GCB=SpacingMark}\p{GCB=ZWJ}]"
_INVISIBLE = rf"[\p{{Default_Ignorable_Code_Point}}--{_ATTACHED}]"
_RUN = rf"{_LETTER}[{_LETTER}{_ATTACHED}{_INVISIBLE}]*+|\d[\d{_ATTACHED}]*+|(?:\.{{3,}}+|[-‐‑]{{2,}}+){_ATTACHED}*+"
_PIECE = rf"{_INVISIBLE}*+(?:{_RUN}|(?![{_SPACE}])\X){_INVISIBLE}*+|{_INVISIBLE}++"
# A short cut for the commonest pieces, since ranges are matched several times faster than Unicode's properties.
_COMMON = r"[a-zA-ZÀ-ÖØ-öø-ɏΆΈ-ΊΌΎ-ΡΣ-ώЀ-ҁ가-힣]++(?=[,.]?[ \n])|[,.](?=[ \n])"
_PLAIN, _WITH_ADDRESSES = (
    regex.compile(f"(?=[^ \n])({_COMMON}|{pattern})", regex.V1) for pattern in (_PIECE, f"{ADDRESS.pattern}|{_PIECE}")
)


class Kind(IntFlag):
    WORD = auto()
    NUMBER = auto()
    UNSPACED = auto()
    LOWER = auto()
    UPPER = auto()
    OPENING = auto()
    CLOSING = auto()
    QUOTE = auto()
    STOP = auto()
    COMMA = auto()
    ELLIPSIS = auto()
    DASH = auto()
    EMOJI = auto()
    # A token by itself, whatever the treebank would make of it.
    ALONE = auto()


_KINDS = {
    Kind.WORD: r"[\p{L}\p{Nd}]",
    Kind.NUMBER: r"\d",
    Kind.UNSPACED: rf"[{UNSPACED_SCRIPTS}\p{{ea=F}}]",
    Kind.LOWER: r"\p{Ll}",
    Kind.UPPER: r"[\p{Lu}\p{Lt}]",
    Kind.OPENING: rf"[\p{{Ps}}¿¡--[{APOSTROPHES}{QUOTES}]]",
    Kind.CLOSING: r"\p{Pe}",
    Kind.QUOTE: f"[{APOSTROPHES}{QUOTES}]",
    Kind.STOP: r"\p{Sentence_Terminal}$",
    Kind.COMMA: r"[\p{Terminal_Punctuation}--\p{Sentence_Terminal}]",
    Kind.ELLIPSIS: r"\.\.\.|…",
    Kind.DASH: f"[{regex.escape(DASHES)}]",
}
_MATCHERS = {int(kind): regex.compile(pattern, regex.V1).match for kind, pattern in _KINDS.items()}
_EMOJI = regex.compile(r"[\p{ExtPict}--[©®™‼⁉]]|\p{RI}|.\ufe0f?\u20e3", regex.V1)
_LONG_DASHES = "—―"


class Pieces(NamedTuple):
    """A row for each piece of a text. `forms` are folded. `is_spaced` says whether a space follows."""

    starts: np.ndarray
    ends: np.ndarray
    forms: np.ndarray
    kinds: np.ndarray
    is_spaced: np.ndarray

    def are(self, kind: Kind) -> np.ndarray:
        return (self.kinds & int(kind)) != 0

    def text_of(self, first: int, last: int) -> str:
        """The folded text from one piece to another."""
        inner = zip(self.forms[first:last], self.is_spaced[first:last], strict=True)
        return "".join(form + " " * bool(is_spaced) for form, is_spaced in inner) + self.forms[last]


def following(values: np.ndarray, at_end: object = False) -> np.ndarray:
    """For each piece, the value of the one after it."""
    return np.concatenate([values[1:], np.full(min(1, len(values)), at_end, values.dtype)])


def preceding(values: np.ndarray, at_start: object = False) -> np.ndarray:
    return np.concatenate([np.full(min(1, len(values)), at_start, values.dtype), values[:-1]])


class PieceCutter:
    """Describes each distinct piece once."""

    def __init__(self, fold: Callable[[list[str]], list[str]]) -> None:
        self._fold = fold
        self._described = RowCache(self._describe, _CACHED_PIECES)

    def __call__(self, text: str) -> Pieces:
        # White space and pieces take turns, with white space, perhaps none, first and last.
        parts = (_WITH_ADDRESSES if may_hold_address(text) else _PLAIN).split(text)
        bounds = each(len, parts, np.int64).cumsum()
        starts, ends = bounds[:-1:2], bounds[1::2]
        if not len(starts):
            return Pieces(starts, ends, objects([]), starts, starts.astype(bool))
        rows = self._described.rows(parts[1::2])
        forms, kinds = (column[rows] for column in self._described.columns)
        return Pieces(starts, ends, forms, kinds, following(starts, len(text) + 1) > ends)

    def _describe(self, typed: list[str]) -> list[np.ndarray]:
        forms = self._fold(typed)
        return [objects(forms), np.fromiter(map(_kind, typed, forms), np.int64, len(forms))]


def _kind(typed: str, form: str) -> int:
    if form.isalpha() and form[0] not in APOSTROPHES:
        return _kind_by_start(form[0])
    if ADDRESS.fullmatch(typed):
        return Kind.WORD | Kind.ALONE
    if _EMOJI.match(typed):
        return Kind.EMOJI | Kind.ALONE
    return _kind_by_start(form[:3]) | Kind.ALONE * (typed in _LONG_DASHES)


@lru_cache(maxsize=2**14)
def _kind_by_start(start: str) -> int:
    kinds = sum(kind for kind, match in _MATCHERS.items() if match(start))
    return kinds & ~Kind.WORD if kinds & Kind.QUOTE else kinds
