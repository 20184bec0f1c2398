"""Tells which kind of embeddings a path holds."""

import bz2
import gzip
import lzma
import os
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from morph_allen.errors import InputError

# The Multi-Team paper's order of choice, with CBNU's word2vec last.
KINDS = ELMO, POLYGLOT, FASTTEXT, WORD2VEC = ("elmo", "polyglot", "fasttext", "word2vec")

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
_FASTTEXT_MAGIC = struct.pack("<i", 793712314)


def open_bytes(path: str) -> IO[bytes]:
    return _OPENERS.get(Path(path).suffix, open)(path, "rb")


def kind_of(path: str) -> str:
    os.stat(path)
    suffixes = Path(path).suffixes
    if Path(path).is_dir() or ".hdf5" in suffixes:
        return ELMO
    if ".pkl" in suffixes or ".tar" in suffixes:
        return POLYGLOT
    return FASTTEXT if ".vec" in suffixes or is_fasttext_model(path) else WORD2VEC


def is_fasttext_model(path: str) -> bool:
    """A fastText model starts with a magic number or, if old, with its size in binary. The others start with text."""
    with faults_named(path, "an embedding file"), open_bytes(path) as file:
        start = file.read(4)
    return start == _FASTTEXT_MAGIC or start[2:] == b"\0\0"


@contextmanager
def faults_named(path: str, expected: str) -> Iterator[None]:
    """The libraries that read these files fail in many ways, and none of them names the file."""
    try:
        yield
    except (InputError, FileNotFoundError, PermissionError):
        raise
    except (EOFError, struct.error, zlib.error) as error:
        raise InputError(f"{path}: the file is cut short or damaged ({error}).") from error
    except Exception as error:
        if isinstance(error, OSError) and error.errno:
            raise
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise InputError(f"{path}: cut short, or not {expected} ({cause}).") from error
