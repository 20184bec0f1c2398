"""Joins labelled pieces into tokens, in the characters that were typed."""

from collections.abc import Callable
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import regex

from morph_allen.morphology.casing import Casing
from morph_allen.network.arrays import objects
from morph_allen.splitting.expansion import in_typed_letters
from morph_allen.splitting.labels import Labels
from morph_allen.splitting.layout import Layout
from morph_allen.splitting.pieces import Pieces, following


class Tokens(NamedTuple):
    """A row for each token of a text. The dictionaries are by row.

    `words` has those of each multiword token. `readings` has the whole of each word that a line's end broke.
    """

    forms: list[str]
    starts: np.ndarray
    ends: np.ndarray
    is_spaced: np.ndarray
    ends_sentence: np.ndarray
    ends_paragraph: np.ndarray
    words: dict[int, list[str]]
    readings: dict[int, str]

    def between(self, start: int, end: int) -> "Tokens":
        """Those of the characters from `start` to `end`, as if that were all the text."""
        first, last = self.starts.searchsorted([start, end]).tolist()
        rows = slice(first, last)
        return Tokens(
            self.forms[rows],
            self.starts[rows] - start,
            self.ends[rows] - start,
            self.is_spaced[rows],
            self.ends_sentence[rows],
            self.ends_paragraph[rows],
            {row - first: self.words[row] for row in self.words.keys() & range(first, last)},
            {row - first: self.readings[row] for row in self.readings.keys() & range(first, last)},
        )


def tokens_of(
    text: str, layout: Layout, labels: Labels, casing: Casing, fold: Callable[[list[str]], list[str]]
) -> Tokens:
    pieces, lasts = layout.pieces, labels.ends_token.nonzero()[0]
    firsts = np.append(0, lasts[:-1] + 1)
    starts, ends = pieces.starts[firsts], pieces.ends[lasts]
    forms = [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    readings = {}
    has_white_space = (~labels.ends_token & (following(pieces.starts, 0) > pieces.ends)) | layout.is_rejoined
    for row in set(lasts.searchsorted(has_white_space.nonzero()[0]).tolist()):
        forms[row] = _typed_form(text, pieces, firsts[row], lasts[row])
        if layout.is_rejoined[firsts[row] : lasts[row] + 1].any():
            readings[row] = pieces.text_of(firsts[row], lasts[row])
    columns = pieces.is_spaced[lasts], labels.ends_sentence[lasts], layout.ends_paragraph[lasts]
    tokens = Tokens(forms, starts, ends, *columns, {}, readings)
    cuts = {}
    for last, expansion in labels.expansions.items():
        row = int(lasts.searchsorted(last))
        words = in_typed_letters(expansion.words, forms[row], pieces.text_of(firsts[row], last), casing)
        if not expansion.is_cut:
            tokens.words[row] = words
        elif parts := _typed_parts(text[starts[row] : ends[row]], words, fold):
            cuts[row] = parts
    return _with_cuts(tokens, cuts) if cuts else tokens


def _typed_form(text: str, pieces: Pieces, first: int, last: int) -> str:
    """A token's own characters, with one plain space for any space in it, and nothing for a wrapped line's end."""
    typed = ("".join(text[pieces.starts[row] : pieces.ends[row]].split()) for row in range(first, last + 1))
    spaced = (own + " " * bool(space) for own, space in zip(typed, pieces.is_spaced[first:], strict=False))
    return "".join(spaced).rstrip(" ")


def _typed_parts(typed: str, words: list[str], fold: Callable[[list[str]], list[str]]) -> list[str] | None:
    """The token cut between grapheme clusters, into parts that fold as the words do. `None` if there are none."""
    clusters = regex.findall(r"\X", typed)
    parts: list[str] = []
    if len(typed.split()) > 1:
        return None
    for word in fold(words[:-1]):
        starts = fold(list(accumulate(clusters[:-1]))) if len(clusters) > 1 else []
        if word not in starts:
            return None
        count = len(starts) - starts[::-1].index(word)
        parts, clusters = [*parts, "".join(clusters[:count])], clusters[count:]
    return [*parts, "".join(clusters)]


def _with_cuts(tokens: Tokens, cuts: dict[int, list[str]]) -> Tokens:
    """The tokens, with some replaced by their parts."""
    counts = np.ones(len(tokens.forms), dtype=np.int64)
    counts[list(cuts)] = list(map(len, cuts.values()))
    sources, new_rows = np.repeat(np.arange(len(counts)), counts), counts.cumsum() - counts
    is_last = sources != following(sources, -1)
    forms, starts, ends = objects(tokens.forms)[sources], tokens.starts[sources], tokens.ends[sources]
    for row, parts in cuts.items():
        own = slice(new_rows[row], new_rows[row] + len(parts))
        bounds = list(accumulate(map(len, parts), initial=tokens.starts[row]))
        forms[own], starts[own], ends[own] = parts, bounds[:-1], bounds[1:]
    return Tokens(
        forms.tolist(),
        starts,
        ends,
        tokens.is_spaced[sources] & is_last,
        tokens.ends_sentence[sources] & is_last,
        tokens.ends_paragraph[sources] & is_last,
        words={int(new_rows[row]): words for row, words in tokens.words.items()},
        readings={int(new_rows[row]): reading for row, reading in tokens.readings.items()},
    )
