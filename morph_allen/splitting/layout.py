"""What the lines of a text say: paragraphs, headings, lists, and breaks that only wrap a line."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from morph_allen.network.arrays import taken
from morph_allen.splitting.pieces import Kind, Pieces

LINE_BREAK = re.compile(r"\r\n|\r(?!\n)|\n")

_BULLET = re.compile(r"[•◦▪▫‣⁃●○■□➢➤►▸]")
_LIST_MARK = re.compile(rf"{_BULLET.pattern}|(?:[-*+–—·]|\(?(?:[0-9]{{1,3}}|[a-z])\)|[0-9]{{1,3}}\.)(?=[^\S\r\n])")
_FIRST_WORD = re.compile(r"\S{1,30}")
# A line was broken on purpose if the next word would have fitted well within the lines around it.
_WELL_WITHIN = 0.75
_LONGEST_WRAPPED_LINE = 200
_SHORTEST_PART = 3


class Layout(NamedTuple):
    """The pieces, with the line breaks that mean nothing taken out, and for each what must and must not end there."""

    pieces: Pieces
    ends_paragraph: np.ndarray
    ends_sentence: np.ndarray
    is_list_mark: np.ndarray
    # A word that a hyphen broke at a line's end, and that is one piece again.
    is_rejoined: np.ndarray


def layout_of(text: str, pieces: Pieces, is_known: Callable[[str], bool], by_lines: bool = False) -> Layout:
    """`is_known` tells the treebank's words. With `by_lines`, each line is a paragraph."""
    ends_paragraph, ends_sentence, is_list_mark, is_rejoined = np.zeros((4, len(pieces.starts)), dtype=bool)
    # The last piece of each line that has any.
    breaks = pieces.starts.searchsorted([match.start() for match in LINE_BREAK.finditer(text)]) - 1
    lasts, counts = np.unique(np.append(breaks[breaks >= 0], len(pieces.starts) - 1), return_counts=True)
    ends_paragraph[lasts[(counts > 1) | by_lines]] = ends_paragraph[-1] = True
    lines = _Lines(text, pieces, lasts, ends_paragraph[lasts])
    pieces = pieces._replace(is_spaced=pieces.is_spaced.copy())
    is_kept, has_unspaced = np.ones(len(pieces.starts), dtype=bool), pieces.are(Kind.UNSPACED).any()
    for number, last in enumerate(lasts.tolist()):
        if mark := lines.list_mark(number):
            is_list_mark[lines.firsts[number] : pieces.ends.searchsorted(mark.end(), side="right")] = True
        if ends_paragraph[last]:
            continue
        if lines.list_mark(number + 1) or (lines.is_broken_on_purpose(number) and _can_end_without_stop(pieces, last)):
            ends_sentence[last] = True
        elif (first := _hyphenated_from(text, pieces, last)) is not None:
            pieces.is_spaced[last] = False
            if is_kept[first] and _is_one_word(pieces.forms[first], pieces.forms[last + 1], is_known, first == last):
                # The piece after the break takes the place of all.
                pieces.starts[last + 1], pieces.kinds[last + 1] = pieces.starts[first], pieces.kinds[first]
                pieces.forms[last + 1] = pieces.forms[first] + pieces.forms[last + 1]
                is_kept[first : last + 1], is_rejoined[last + 1] = False, True
        elif has_unspaced and _is_wrap_in_unspaced_script(text, pieces, last):
            pieces.is_spaced[last] = False
    columns = (
        column[is_kept] for column in (ends_paragraph, ends_sentence | ends_paragraph, is_list_mark, is_rejoined)
    )
    return Layout(taken(pieces, is_kept), *columns)


class _Lines:
    def __init__(self, text: str, pieces: Pieces, lasts: np.ndarray, ends_paragraph: np.ndarray) -> None:
        self._text, self._ends_paragraph = text, ends_paragraph.tolist()
        self.firsts = np.append(0, lasts[:-1] + 1).tolist()
        self._starts = pieces.starts[self.firsts].tolist()
        self._lengths = (pieces.ends[lasts] - self._starts).tolist()
        self._is_unspaced = pieces.are(Kind.UNSPACED)[self.firsts].tolist()
        self._marks = [_LIST_MARK.match(text, start) for start in self._starts]

    def list_mark(self, number: int) -> re.Match | None:
        """A dash or a number may also start a wrapped line by chance, so it needs some other sign of a list."""
        if (mark := self._marks[number]) is None:
            return None
        neighbours = self._neighbours(number)
        starts_anew = number - 1 not in neighbours or self.is_broken_on_purpose(number - 1)
        return (
            mark if starts_anew or _BULLET.match(mark[0]) or any(self._marks[other] for other in neighbours) else None
        )

    def is_broken_on_purpose(self, number: int) -> bool:
        word = _FIRST_WORD.match(self._text, self._starts[number + 1])
        needed = self._lengths[number] + 1 + (len(word[0]) if word and not self._is_unspaced[number + 1] else 1)
        width = max(self._lengths[other] for other in self._neighbours(number))
        return self._lengths[number] > _LONGEST_WRAPPED_LINE or needed < _WELL_WITHIN * width

    def _neighbours(self, number: int) -> list[int]:
        before = [number - 1] if number and not self._ends_paragraph[number - 1] else []
        return before if self._ends_paragraph[number] else [*before, number + 1]


def _can_end_without_stop(pieces: Pieces, last: int) -> bool:
    """As a heading does. After a stop, which may be an abbreviation's, the treebank decides."""
    is_open = pieces.kinds[last] & (Kind.STOP | Kind.DASH | Kind.OPENING) or pieces.forms[last] in (",", "，", "،")
    return not (is_open or pieces.kinds[last + 1] & (Kind.LOWER | Kind.COMMA | Kind.STOP | Kind.CLOSING))


def _hyphenated_from(text: str, pieces: Pieces, last: int) -> int | None:
    """The first part of a word that goes on in the next line. A soft hyphen belongs to that piece."""
    hyphen = text[pieces.ends[last] - 1]
    first = last if hyphen == "\xad" else last - 1
    if (
        hyphen not in "-‐‑\xad"
        or first < 0
        or (first < last and (pieces.is_spaced[first] or len(pieces.forms[last]) > 1))
    ):
        return None
    before, after = pieces.kinds[first], pieces.kinds[last + 1]
    is_letters = all(
        kind & Kind.WORD and not kind & (Kind.NUMBER | Kind.ALONE | Kind.UNSPACED) for kind in (before, after)
    )
    return first if is_letters else None


def _is_one_word(start: str, end: str, is_known: Callable[[str], bool], is_soft: bool) -> bool:
    """Otherwise the hyphen is the word's own, as in "well-known"."""
    if is_soft or is_known(start + end):
        return True
    if (end[0].isupper() and not start.isupper()) or is_known(f"{start}-{end}") or is_known(f"-{end}"):
        return False
    return not all(len(part) > _SHORTEST_PART and is_known(part) for part in (start, end))


def _is_wrap_in_unspaced_script(text: str, pieces: Pieces, last: int) -> bool:
    is_bare_break = LINE_BREAK.fullmatch(text, pieces.ends[last], pieces.starts[last + 1])
    if not is_bare_break:
        return False
    before, after = pieces.kinds[max(0, last - 2) : last + 1].tolist(), pieces.kinds[last + 1 : last + 4].tolist()
    # A line may also be wrapped beside a number or a foreign name that stands in such text.
    is_among_unspaced = all(any(kind & Kind.UNSPACED for kind in side) for side in (before, after))
    return bool((before[-1] | after[0]) & Kind.UNSPACED) or is_among_unspaced
