"""Digests of content, by which a result is known to be fresh."""

import hashlib
import json
from pathlib import Path

from morph_allen.files.paths import PathLike

_LENGTH = 32


def digest_of_file(path: PathLike) -> str:
    """Of a folder, the digest covers the names and contents of all the files in it that are not hidden."""
    if Path(path).is_dir():
        inside = sorted(inner for inner in Path(path).iterdir() if inner.exists() and not inner.name.startswith("."))
        return digest_of({inner.name: digest_of_file(inner) for inner in inside})
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:_LENGTH]


def digest_of(*values: object) -> str:
    """The values are whatever JSON can hold."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:_LENGTH]
