"""Turns forms and bundles into arrays of ids, for the torch modules and for their exported graphs alike."""

from functools import lru_cache
from itertools import repeat

import numpy as np

from morph_allen.morphology.inventory import AFFIX_LENGTHS, Inventory
from morph_allen.morphology.schemes import Bundle, labels_of
from morph_allen.network.arrays import each, numbered_distinct

Arrays = dict[str, np.ndarray]

PADDING, UNKNOWN_CHARACTER, END_OF_WORD, FIRST_CHARACTER = range(4)
_CASE_SHAPES, _KIND_SHAPES, _LENGTH_SHAPES = 4, 4, 16
NUM_CLUES = 256
NUM_SHAPES = _CASE_SHAPES * _KIND_SHAPES + _LENGTH_SHAPES


class _AffixIndex:
    """Finds all the affixes of many words at once, by a 64-bit hash. `direction` is -1 for suffixes."""

    _LENGTHS = np.array(AFFIX_LENGTHS)
    _FACTORS = np.array([pow(0x9E3779B97F4A7C15, length, 2**64) for length in AFFIX_LENGTHS], dtype=np.uint64)

    def __init__(self, affixes: list[str], direction: int) -> None:
        self._direction = direction
        lengths = each(len, affixes, np.int64)
        own = self._hashes(_code_points(affixes), lengths)[np.arange(len(affixes)), lengths - 1]
        order = own.argsort()
        # The last entry answers for every hash that is larger than the rest.
        self._sorted, self._ids = np.append(own[order], np.uint64(2**64 - 1)), np.append(order + 1, 0)

    def __call__(self, code_points: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """Takes the words' joined code points. Returns ids of shape (num_words, num_lengths)."""
        hashes = self._hashes(code_points, lengths).ravel()
        # A search in rising order is several times faster than one that jumps about.
        order, ids = hashes.argsort(), np.empty(len(hashes), dtype=np.int64)
        rising = hashes[order]
        places = self._sorted.searchsorted(rising)
        ids[order] = self._ids[places] * (self._sorted[places] == rising)
        return ids.reshape(len(lengths), -1) * (lengths[:, None] >= self._LENGTHS)

    def _hashes(self, code_points: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        outside = lengths.cumsum() - (lengths + 1 if self._direction > 0 else 0)
        letters = code_points.take(outside[:, None] + self._direction * self._LENGTHS, mode="clip")
        return ((letters + 1) * self._FACTORS).cumsum(axis=1)


class Featuriser:
    """Id 0 stands for an affix, word or label that is absent or unknown."""

    def __init__(self, inventory: Inventory) -> None:
        self._lower = inventory.casing.lower_all
        self._prefixes, self._suffixes = _AffixIndex(inventory.prefixes, 1), _AffixIndex(inventory.suffixes, -1)
        self._words, self._labels = _numbered(inventory.words), _numbered(inventory.labels)
        code_points = _code_points(inventory.characters)
        self._characters = np.full(int(code_points.max()) + 2, UNKNOWN_CHARACTER, dtype=np.int64)
        self._characters[code_points] = FIRST_CHARACTER + np.arange(len(code_points))
        self._label_ids = lru_cache(maxsize=2**14)(lambda bundle: [self._labels.get(x, 0) for x in labels_of(bundle)])

    def lemma_inputs(self, forms: list[str], bundles: list[Bundle], treebanks: list[int]) -> Arrays:
        """The spellings, with the `labels` of each form's bundle and its treebank."""
        spellings = self._spellings(forms, _code_points(self._lower(forms)))
        return spellings | {"labels": self._label_rows(bundles), "treebanks": np.array(treebanks, dtype=np.int64)}

    def forms(self, forms: list[str]) -> Arrays:
        """The spellings, with `prefixes`, `suffixes`, `words` and `shapes`."""
        words = self._lower(forms)
        code_points = _code_points(words)
        arrays = self._spellings(forms, code_points)
        lengths, capitals = arrays["lengths"], arrays["capitals"]
        case = capitals[:, 0] + 2 * (capitals.sum(1) > capitals[:, 0])
        kind = np.array([0 if w.isalpha() else 1 if w.isdigit() else 2 if w[0].isalnum() else 3 for w in words])
        length = _CASE_SHAPES * _KIND_SHAPES + np.minimum(lengths, _LENGTH_SHAPES - 1)
        return arrays | {
            "prefixes": self._prefixes(code_points, lengths),
            "suffixes": self._suffixes(code_points, lengths),
            "words": np.fromiter(map(self._words.get, words, repeat(0)), np.int64, len(words)),
            "shapes": np.stack([case + _CASE_SHAPES * kind, length], axis=1),
        }

    def _label_rows(self, bundles: list[Bundle]) -> np.ndarray:
        distinct, positions = numbered_distinct(bundles)
        ids = list(map(self._label_ids, distinct))
        width = max(1, *map(len, ids))
        return np.array([row + [0] * (width - len(row)) for row in ids], dtype=np.int64)[positions]

    def _spellings(self, forms: list[str], lowered: np.ndarray) -> Arrays:
        """Lower-case `characters` with an end mark, which of them were `capitals`, and `lengths` without the mark."""
        lengths = each(len, forms, np.int64)
        inside = np.arange(lengths.max() + 1) < lengths[:, None]
        characters, capitals = np.zeros((2, *inside.shape), dtype=np.int64)
        characters[inside] = self._characters.take(lowered, mode="clip")
        characters[np.arange(len(forms)), lengths] = END_OF_WORD
        capitals[inside] = _code_points(forms) != lowered
        return {"characters": characters, "capitals": capitals, "lengths": lengths}


def sentence_layout(sentences: list[list[str]], rows: np.ndarray, **of_words: np.ndarray | None) -> Arrays:
    """Lays out one row number a word, and any other arrays of the words, as padded sentences.

    `word_slots` finds the words in the flattened padding.
    """
    lengths = each(len, sentences, np.int64)
    inside = np.arange(lengths.max()) < lengths[:, None]
    layout = {"sentence_lengths": lengths, "word_slots": np.flatnonzero(inside)}
    for name, values in (of_words | {"rows": rows}).items():
        if values is not None:
            layout[name] = np.zeros((*inside.shape, *values.shape[1:]), dtype=values.dtype)
            layout[name][inside] = values
    return layout


def _numbered(items: list[str]) -> dict[str, int]:
    return dict(zip(items, range(1, len(items) + 1), strict=True))


def _code_points(texts: list[str]) -> np.ndarray:
    return np.frombuffer("".join(texts).encode("utf-32-le"), dtype="<u4")
