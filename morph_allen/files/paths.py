"""What a path names: a stream, a compressed file, the cache."""

import gzip
import lzma
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

PathLike = str | os.PathLike[str]
STANDARD_STREAM = "-"

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}


def opener_for(path: PathLike) -> Callable[..., Any]:
    """`open`, or its like for the compression that the name shows."""
    return _OPENERS.get(Path(path).suffix.lower(), open)


def uncompressed(path: PathLike) -> Path:
    path = Path(path)
    return path.with_suffix("") if path.suffix.lower() in _OPENERS else path


def stem(path: PathLike) -> str:
    """A file's name without its format and compression suffixes."""
    return uncompressed(path).stem


def as_text(name: str) -> str:
    """A file's name in a form that UTF-8 can hold. The name itself may be in any encoding."""
    return os.fsencode(name).decode(errors="replace")


def cache_folder() -> Path:
    """Where downloads and converted embeddings are kept."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "morph-allen")
    return Path(os.environ.get("MORPH_ALLEN_CACHE") or default)


def shown_name(path: PathLike) -> str:
    """What messages call an input."""
    return "<stdin>" if path == STANDARD_STREAM else str(path)


def inside(folder: str, files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The files under a folder, by their names there."""
    return {name.removeprefix(f"{folder}/"): data for name, data in files.items() if name.startswith(f"{folder}/")}


def is_pipe(path: PathLike) -> bool:
    """Whether it can be read only once."""
    return path == STANDARD_STREAM or (os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)))
