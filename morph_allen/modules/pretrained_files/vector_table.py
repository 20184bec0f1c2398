"""Word vectors as one memory-mapped safetensors file, whatever format they came in."""

import json
import re
import struct
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path

import numpy as np
from safetensors import safe_open

from morph_allen.errors import import_extra
from morph_allen.files.writing import replacing

_HEADER_BYTES = 1016
_DIGIT = re.compile(r"\d")


@dataclass
class Source:
    """What a reader found. `blocks` yields the rows in order, and may fill `words` as it goes.

    With `ngram_lengths`, the rows after the words' are fastText's buckets of character n-grams.
    """

    words: list[str]
    blocks: Iterable[np.ndarray]
    ngram_lengths: tuple[int, int] | None = None
    unknown: str | None = None


def write_table(source: Source, path: Path) -> None:
    """Streams the rows to disk. The safetensors library would need them all in memory, and then a copy."""
    with replacing(path) as partial, partial.open("wb") as file:
        file.seek(8 + _HEADER_BYTES)
        rows = dim = 0
        for block in source.blocks:
            if not np.isfinite(block).all():
                raise ValueError("a vector holds something that is not a finite number")
            file.write(np.ascontiguousarray(block, dtype="<f4").data)
            rows, dim = rows + len(block), block.shape[1]
        if not rows * dim:
            raise ValueError("it holds no vectors")
        # Sorted hashes stand for the words, so that opening the table builds no dictionary.
        keys, order = np.unique(np.fromiter(map(_key, source.words), "<i8", len(source.words)), return_index=True)
        file.write(keys.data)
        file.write(order.astype("<i8").data)
        ends = np.cumsum([0, 4 * rows * dim, 8 * len(keys), 8 * len(keys)]).tolist()
        about = {"words": len(source.words), "ngram_lengths": source.ngram_lengths, "unknown": source.unknown}
        header = {
            "__metadata__": {"table": json.dumps(about)},
            "vectors": {"dtype": "F32", "shape": [rows, dim], "data_offsets": ends[0:2]},
            "keys": {"dtype": "I64", "shape": [len(keys)], "data_offsets": ends[1:3]},
            "rows": {"dtype": "I64", "shape": [len(keys)], "data_offsets": ends[2:4]},
        }
        file.seek(0)
        file.write(struct.pack("<Q", _HEADER_BYTES) + json.dumps(header).encode().ljust(_HEADER_BYTES))


class VectorTable:
    def __init__(self, path: Path) -> None:
        with safe_open(path, "numpy") as file:
            about = json.loads(file.metadata()["table"])
            self._keys, self._rows = file.get_tensor("keys"), file.get_tensor("rows")
            shape = tuple(file.get_slice("vectors").get_shape())
        self._vectors = np.memmap(path, "<f4", "r", offset=8 + _HEADER_BYTES, shape=shape)
        self._num_words, self._ngram_lengths, self._unknown = about["words"], about["ngram_lengths"], about["unknown"]
        self.dim = shape[1]
        self.vector = lru_cache(maxsize=2**16)(self._vector)

    def _vector(self, form: str) -> np.ndarray:
        """The form's own vector, or that of the nearest spelling which the files are known to use."""
        if self._ngram_lengths:
            hashes = import_extra("gensim.models.fasttext", "embeddings").ft_ngram_hashes
            buckets = hashes(form, *self._ngram_lengths, len(self._vectors) - self._num_words)
            rows = self._find([form]) + [self._num_words + bucket for bucket in buckets]
        else:
            joined = form.replace(" ", "\xa0")
            spellings = [form, joined, joined.lower()]
            if self._unknown:  # Polyglot writes digits as #.
                spellings += [_DIGIT.sub("#", form), form.title(), form.upper(), self._unknown]
            rows = self._find(spellings)
        return np.asarray(self._vectors[rows].mean(0)) if rows else np.zeros(self.dim, dtype=np.float32)

    def _find(self, spellings: list[str]) -> list[int]:
        for key in map(_key, spellings):
            if (at := self._keys.searchsorted(key)) < len(self._keys) and self._keys[at] == key:
                return [int(self._rows[at])]
        return []


def _key(word: str) -> int:
    return int.from_bytes(blake2b(word.encode(errors="surrogateescape"), digest_size=8).digest(), "little", signed=True)
