"""Clues for the splitter's network: what the treebank made of these same pieces, and of their neighbours."""

import zlib
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from morph_allen.morphology.lookalikes import script_of
from morph_allen.network.row_cache import RowCache
from morph_allen.splitting.pieces import Pieces, following, preceding

_LONGEST_TOKEN = 8
_FACTOR = np.uint64(0x9E3779B97F4A7C15)
_CACHED_KEYS = 30_000
# A level says how often something held, in 5 steps, and on how much evidence, in 3. Level 0 is for the unseen.
_LEVELS = 16


class Labelled(NamedTuple):
    """Pieces with what the treebank says of each. `keys` stand for their forms, and `shapes` for their looks."""

    keys: np.ndarray
    shapes: np.ndarray
    is_spaced: np.ndarray
    ends_token: np.ndarray
    is_expanded: np.ndarray


class _Table(NamedTuple):
    """Levels by the sorted 64-bit hashes of sequences of pieces."""

    hashes: np.ndarray
    levels: np.ndarray

    @classmethod
    def of(cls, hashes: np.ndarray, holds: np.ndarray, is_wanted: np.ndarray) -> "_Table":
        """How often `holds` is true of each hash that `is_wanted` at least once."""
        distinct, rows, counts = np.unique(hashes, return_inverse=True, return_counts=True)
        share = np.bincount(rows, holds, len(distinct)) / counts
        levels = 1 + 3 * np.digitize(share, [1e-9, 0.25, 0.75, 1 - 1e-9]) + np.digitize(counts, [2, 4])
        kept = np.bincount(rows, is_wanted, len(distinct)) > 0
        return cls(distinct[kept], levels[kept])

    def __call__(self, hashes: np.ndarray) -> np.ndarray:
        if not len(self.hashes):
            return np.zeros(len(hashes), dtype=np.int64)
        places = self.hashes.searchsorted(hashes).clip(max=len(self.hashes) - 1)
        return self.levels[places] * (self.hashes[places] == hashes)


class ClueTables(NamedTuple):
    """How often a piece was a whole token, and an expanded one; a pair was in one token; a sequence was a token.

    `shapes` has, for the looks of the pieces around a place, how often a token went on there.
    """

    whole: _Table
    expanded: _Table
    pairs: _Table
    tokens: _Table
    shapes: _Table

    @classmethod
    def of(cls, text: Labelled) -> "ClueTables":
        keys, starts_token = text.keys, preceding(text.ends_token, True)
        everywhere = np.ones(len(keys), dtype=bool)
        # Most languages join nothing across a space, and then such pairs need no place in the table.
        is_joined = ~text.ends_token[:-1]
        over_space = is_joined & text.is_spaced[:-1]
        may_join = (
            ~text.is_spaced[:-1] | np.isin(keys[:-1], keys[:-1][over_space]) | np.isin(keys[1:], keys[1:][over_space])
        )
        hashes, is_open, sequences, are_tokens = keys, starts_token, [], []
        for length in range(2, _LONGEST_TOKEN + 1):
            starts = np.arange(max(0, len(keys) - length + 1))
            hashes = _extended(hashes[starts], keys, text.is_spaced, starts + length - 1)
            is_open = is_open[starts] & ~text.ends_token[starts + length - 2]
            sequences.append(hashes)
            are_tokens.append(is_open & text.ends_token[starts + length - 1])
        is_token = np.concatenate(are_tokens)
        around = _shapes_around(text.shapes, text.is_spaced, np.arange(len(keys)) == len(keys) - 1)
        is_whole = starts_token & text.ends_token
        return cls(
            whole=_Table.of(keys, is_whole, everywhere),
            expanded=_Table.of(keys[text.ends_token], text.is_expanded[text.ends_token], everywhere[text.ends_token]),
            pairs=_Table.of(sequences[0], is_joined, may_join),
            tokens=_Table.of(np.concatenate(sequences), is_token, is_token),
            shapes=_Table.of(
                around.ravel(), np.tile(~text.ends_token, len(around)), np.tile(~text.is_spaced, len(around))
            ),
        )

    @classmethod
    def from_json(cls, stored: list[Any]) -> "ClueTables":
        return cls(
            *(_Table(np.array(hashes, dtype=np.uint64), np.array(levels, dtype=np.int64)) for hashes, levels in stored)
        )

    def to_json(self) -> list[Any]:
        return [[table.hashes.tolist(), table.levels.tolist()] for table in self]

    def clues(self, keys: np.ndarray, shapes: np.ndarray, is_spaced: np.ndarray, is_last: np.ndarray) -> np.ndarray:
        """Returns ids of shape (num_pieces, num_clues). No clue looks past a piece that `is_last` in its segment."""
        count = len(keys)
        is_spaced = is_spaced | is_last
        starts = (~is_last).nonzero()[0]
        hashes = _extended(keys[starts], keys, is_spaced, starts + 1)
        pairs = np.zeros(count, dtype=np.int64)
        pairs[starts] = self.pairs(hashes)
        was_ever_joined = pairs > 3
        # The longest known token that ends with each piece, that starts with it, and that goes on past it.
        ending, starting, crossing = np.zeros((3, count), dtype=np.int64)
        for length in range(2, _LONGEST_TOKEN + 1):
            is_alive = was_ever_joined[starts + length - 2]
            starts, hashes = starts[is_alive], hashes[is_alive]
            if length > 2:
                hashes = _extended(hashes, keys, is_spaced, starts + length - 1)
            levels = self.tokens(hashes)
            found, value = starts[levels > 0], 2 * min(length, 5) - 3 + (levels[levels > 0] > 9)
            starting[found] = ending[found + length - 1] = value
            for inner in range(length - 1):
                crossing[found + inner] = value
        around = _shapes_around(shapes, is_spaced, is_last)
        by_shapes = np.zeros(around.shape, dtype=np.int64)
        by_shapes[:, ~is_spaced] = self.shapes(around[:, ~is_spaced].ravel()).reshape(len(around), -1)
        columns = [
            is_spaced + 2 * preceding(is_spaced, True),
            pairs * ~is_spaced,
            pairs * is_spaced,
            preceding(pairs, 0),
            ending,
            starting,
            following(starting, 0) * ~is_last,
            crossing,
            self.whole(keys),
            self.expanded(keys),
            *by_shapes,
        ]
        return np.stack(columns, axis=1) + _LEVELS * np.arange(len(columns))


class Keys:
    """Two numbers for each form. In its key, case and digits make no difference. In its shape, little else does."""

    def __init__(self, lower_all: Callable[[list[str]], list[str]]) -> None:
        self._lower_all = lower_all
        self._cache = RowCache(self._compute, _CACHED_KEYS)

    def __call__(self, pieces: Pieces) -> list[np.ndarray]:
        rows = self._cache.rows(pieces.forms.tolist())
        return [column[rows] for column in self._cache.columns]

    def _compute(self, forms: list[str]) -> list[np.ndarray]:
        general = ("0" * min(len(form), 5) if form.isdigit() else form for form in self._lower_all(forms))
        return [np.fromiter(map(zlib.crc32, map(str.encode, own)), np.uint64) for own in (general, map(_shape, forms))]


def _shape(form: str) -> str:
    if len(form) >= 4 and form.isalpha() and form.islower():  # Most are.
        return "a...."
    if not form[0].isalnum():
        return form
    if form.isdigit():
        return "0" * min(len(form), 5)
    if len(form) == 1 and not (form.islower() or form.isupper()):
        return script_of(form)
    return ("A" if form.isupper() else "a" if form.islower() else "Aa") + "." * min(len(form), 4)


def _shapes_around(shapes: np.ndarray, is_spaced: np.ndarray, is_last: np.ndarray) -> np.ndarray:
    """Hashes of the two shapes on either side of each piece's end, and of those with one more, before and after."""
    own = shapes * np.uint64(2) + is_spaced
    before, after = preceding(own * ~is_last, 0), following(own, 0) * ~is_last
    pair = own * _FACTOR + after
    return np.stack(
        [pair, (pair + before * _FACTOR) * _FACTOR + before, pair * _FACTOR + following(after, 0) + _FACTOR]
    )


def _extended(hashes: np.ndarray, keys: np.ndarray, is_spaced: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The hashes of sequences, after each has gained the piece at its row and the space before that."""
    return (hashes + np.uint64(1)) * _FACTOR + keys[rows] * np.uint64(2) + is_spaced[rows - 1]
