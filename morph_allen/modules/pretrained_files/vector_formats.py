"""Reads fastText, word2vec and Polyglot files, and keeps the result in a cache."""

import io
import logging
import pickle
import re
import sys
import tarfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO, Any

import numpy as np
from more_itertools import chunked

from morph_allen.errors import InputError, import_extra
from morph_allen.files.digests import digest_of_file
from morph_allen.files.paths import cache_folder
from morph_allen.modules.pretrained_files.kinds import POLYGLOT, faults_named, is_fasttext_model, kind_of, open_bytes
from morph_allen.modules.pretrained_files.vector_table import Source, write_table

_ROWS_A_BLOCK = 8192
_NUMBERS = re.compile(rb"([ \t]+[-+.,0-9eE]+)+\s*")
_PRINTABLE = re.compile(rb"[ -~\s]+")
_AFTER_WORD = re.compile(rb"[ \t].*", re.DOTALL)


def converted(path: str) -> Path:
    """The file as a `VectorTable`. It is read once, and again only when it changes."""
    table = cache_folder() / "vectors" / f"{digest_of_file(path)}.safetensors"
    if not table.exists():
        print(f"Reading {path}. Later runs will use {table}.", file=sys.stderr)
        if kind_of(path) == POLYGLOT:
            with faults_named(path, "a Polyglot file"):
                write_table(_polyglot(path), table)
        elif is_fasttext_model(path):
            with faults_named(path, "a fastText model"):
                write_table(_fasttext_model(path), table)
        else:
            with faults_named(path, "a word2vec or fastText file"), open_bytes(path) as file:
                write_table(_word2vec(path, file), table)
    return table


def _word2vec(path: str, file: IO[bytes]) -> Source:
    header = file.readline(100).removeprefix(b"\xef\xbb\xbf").split()
    if len(header) != 2 or not all(number.isdigit() for number in header):
        raise InputError(
            f"{path}:1: expected the number of words and the size of a vector, as in word2vec and fastText."
        )
    count, dim = map(int, header)
    first = file.readline(100 * dim + 1000)
    if not _is_text_row(first, dim):
        vectors = _gensim("keyedvectors").KeyedVectors.load_word2vec_format(path, binary=True, unicode_errors="replace")
        return Source([word or "" for word in vectors.index_to_key], _in_blocks(vectors.vectors))
    words: list[str] = []
    return Source(words, _text_blocks(path, chain([first], file), words, count, dim))


def _is_text_row(line: bytes, dim: int) -> bool:
    """A binary row may hold a line feed after a few printable bytes, but not after as many as its numbers need."""
    if not (rest := _AFTER_WORD.search(line)):
        return False
    return bool(_NUMBERS.fullmatch(rest[0]) or (len(rest[0]) > 2 * dim and _PRINTABLE.fullmatch(rest[0])))


def _text_blocks(path: str, lines: Iterator[bytes], words: list[str], count: int, dim: int) -> Iterator[np.ndarray]:
    """numpy parses the numbers several times faster than gensim, and a block at a time."""
    for block in chunked(filter(bytes.strip, lines), _ROWS_A_BLOCK):
        numbers = []
        for line in block:
            word, _, rest = line.rstrip(b" \r\n").partition(b" ")
            if rest.count(b" ") + bool(rest) != dim or b"  " in rest or rest.startswith(b" "):
                word, *cells = line.split()
                rest = b" ".join(cells)
            if (found := rest.count(b" ") + bool(rest)) != dim:
                cause = f"expected {dim} numbers, found {found}. The file is cut short or damaged."
                raise InputError(f"{path}:{len(words) + 2}: {cause}")
            words.append(word.decode(errors="surrogateescape"))
            numbers.append(rest.replace(b",", b"."))
        yield np.loadtxt(numbers, dtype=np.float32, delimiter=" ", comments=None, ndmin=2)
    if len(words) != count:
        raise InputError(f"{path}: the header promises {count:,} words, but there are {len(words):,}. Is it cut short?")


def _fasttext_model(path: str) -> Source:
    with open_bytes(path) as file:
        model = _gensim("_fasttext_bin").load(_EndsLoudly(file, path), full_model=False)
    has_ngrams = model.maxn >= max(model.minn, 1) and len(model.vectors_ngrams) > model.nwords
    lengths = (model.minn, min(model.maxn, 20)) if has_ngrams else None
    words = list(model.raw_vocab) + [""] * (model.nwords - len(model.raw_vocab))
    return Source(words, _in_blocks(model.vectors_ngrams), ngram_lengths=lengths)


class _EndsLoudly(io.BufferedReader):
    """gensim reads a fastText model's words until their end marks, and would wait for ever at the end of the file."""

    def __init__(self, file: Any, path: str) -> None:
        if not isinstance(file, io.BufferedReader):
            raise InputError(f"{path}: unpack a fastText model before using it.")
        super().__init__(io.FileIO(path))

    def read(self, size: int | None = -1) -> bytes:
        if not (data := super().read(size)):
            raise EOFError("it ends among the words")
        return data


class _ArraysOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        allowed = {"ndarray": np.ndarray, "dtype": np.dtype, "_reconstruct": np.empty(0).__reduce__()[0]}
        allowed["_frombuffer"] = np.empty(0).__reduce_ex__(5)[0]
        if module.partition(".")[0] == "numpy" and name in allowed:
            return allowed[name]
        if (module, name) == ("_codecs", "encode"):
            return lambda text, _: text.encode("latin1")
        raise pickle.UnpicklingError(f"it would run {module}.{name}, and only words and an array are accepted")


def _polyglot(path: str) -> Source:
    if ".tar" in Path(path).suffixes:
        with tarfile.open(path) as archive:
            member = next(member for member in archive if member.isfile() and member.name.endswith(".pkl"))
            words, vectors = _ArraysOnly(archive.extractfile(member), encoding="latin1").load()  # type: ignore[arg-type]
    else:
        with open_bytes(path) as file:
            words, vectors = _ArraysOnly(file, encoding="latin1").load()
    if len(words) == 2 and not isinstance(words[0], str):
        words, _counts = words
    if vectors.ndim != 2 or len(words) != len(vectors):
        raise ValueError("the words and the vectors differ in number")
    return Source(list(words), _in_blocks(vectors), unknown="<UNK>")


def _in_blocks(vectors: np.ndarray) -> Iterator[np.ndarray]:
    return (vectors[start : start + _ROWS_A_BLOCK] for start in range(0, len(vectors), _ROWS_A_BLOCK))


def _gensim(module: str) -> Any:
    logging.getLogger("gensim").setLevel(logging.CRITICAL)
    return import_extra(f"gensim.models.{module}", "embeddings")
