"""Reads a model archive as untrusted data."""

import gzip
import io
import json
import shlex
import shutil
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

from morph_allen.archive.migrations import FORMAT_VERSION
from morph_allen.corpus import limits
from morph_allen.corpus.ud_catalogue import treebank_named
from morph_allen.errors import InputError
from morph_allen.files.paths import PathLike

ARCHIVE_NAME = "model.tar.gz"
MANIFEST_NAME = "morph.json"
GRAPH_FOLDER = "network"
SPLITTER_FOLDER = "splitter"
# The folder in which a run works until it has its archive.
UNFINISHED = "unfinished"
FORMAT_NAME = "format.json"
WEIGHTS_NAME = "weights.safetensors"
# These are stored first, so that annotating need not keep the rest.
NEEDED_TO_ANNOTATE = (MANIFEST_NAME, GRAPH_FOLDER, SPLITTER_FOLDER)

_LARGEST_IN_MEMORY = 2**30
_LARGEST_HEADER = 2**16


def format_statement() -> bytes:
    return json.dumps({"format_version": FORMAT_VERSION}).encode()


def locate(model: PathLike) -> Path:
    """The archive that a user means by a run folder, a file, or the name of an installed model."""
    path = Path(model)
    # A folder of French texts may well be called "fr" too.
    if isinstance(model, str) and not path.is_file() and not (path / ARCHIVE_NAME).is_file():
        if (treebank := treebank_named(model)) and (treebank.model_folder / ARCHIVE_NAME).is_file():
            return treebank.model_folder / ARCHIVE_NAME
        if treebank and not (path / UNFINISHED).exists():
            raise InputError(f"{model}: no such model is installed. Run: morph-allen install {shlex.quote(model)}")
    if not path.exists():
        raise InputError(f"{model}: no such model. Give a run folder, its {ARCHIVE_NAME}, or an installed language.")
    if path.is_dir() and not (path / ARCHIVE_NAME).is_file():
        raise InputError(f"{model}: the folder has no {ARCHIVE_NAME}. If training was stopped, run it again to finish.")
    return path / ARCHIVE_NAME if path.is_dir() else path


def read_members(model: PathLike, prefixes: tuple[str, ...], needed: str) -> dict[str, bytes] | None:
    """The files whose names start with one of `prefixes`; `None` if they do not include `needed`.

    They are stored first, so the answer `None` comes without reading the rest.
    """
    found: dict[str, bytes] = {}
    for name, size, file in _members(locate(model)):
        if name.startswith(prefixes):
            if size + sum(map(len, found.values())) > _LARGEST_IN_MEMORY:
                raise InputError(f"{model}: {name} is past the limit of {_LARGEST_IN_MEMORY:,} bytes.")
            with damage_reported(model):
                found[name] = file.read()
        elif not any(name.startswith(needed) for name in found):
            return None
    return found


def unpack(model: PathLike, folder: PathLike) -> None:
    """Leaves the format file in `folder` too, which tells it from the folder of a run."""
    Path(folder, FORMAT_NAME).write_bytes(format_statement())
    for name, _, file in _members(locate(model)):
        target = Path(folder, name)
        # Two members may claim one name, or a member a folder's.
        with damage_reported(model, FileExistsError, IsADirectoryError, NotADirectoryError):
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("xb") as copy:
                shutil.copyfileobj(file, copy, 2**20)


@contextmanager
def damage_reported(model: PathLike, *also: type[Exception]) -> Iterator[None]:
    signs: tuple[type[Exception], ...] = (tarfile.TarError, gzip.BadGzipFile, EOFError, zlib.error, *also)
    try:
        yield
    except InputError:
        raise
    except signs as error:
        raise InputError(f"{model}: the archive is damaged, cut short or not a model ({error}).") from None


class _Rationed(io.BufferedIOBase):
    """A stream that gives only so many bytes. tarfile reads extended headers into memory, whatever size they claim."""

    def __init__(self, stream: gzip.GzipFile) -> None:
        self._stream = stream
        self.ration = _LARGEST_HEADER

    def read(self, size: int | None = -1) -> bytes:
        if size is None or not 0 <= size <= self.ration:
            raise tarfile.ReadError("a header is too large")
        self.ration -= size
        return self._stream.read(size)

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._stream.seek(offset, whence)


def _members(path: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    with damage_reported(path, RecursionError), gzip.open(path) as stream:
        total = count = 0
        rationed = _Rationed(stream)
        with tarfile.open(fileobj=rationed, mode="r:") as archive:
            for count, member in enumerate(archive, 1):
                total += member.size
                _check_member(path, member, count, total)
                rationed.ration = member.size
                if file := archive.extractfile(member):
                    if count == 1:
                        _check_format(path, file.read(1000))
                    else:
                        yield member.name, member.size, file
                rationed.ration = _LARGEST_HEADER
        # gzip verifies its checksum only at the end of the stream.
        if not count or len(stream.read(2**20)) == 2**20:
            raise tarfile.ReadError("it does not end as an archive should")


def _check_member(path: Path, member: tarfile.TarInfo, count: int, total: int) -> None:
    name = PurePosixPath(member.name)
    if name.is_absolute() or ".." in name.parts or "\\" in member.name or ":" in member.name:
        raise InputError(f"{path}: refused, because {member.name!r} would be written outside the model's folder.")
    if member.type not in (tarfile.REGTYPE, tarfile.DIRTYPE) or member.issparse():
        raise InputError(f"{path}: refused, because {member.name!r} is a link or a special file.")
    if total > limits.ARCHIVE_BYTES or count > limits.ARCHIVE_FILES:
        limit = f"{limits.ARCHIVE_BYTES // 2**30} GiB in {limits.ARCHIVE_FILES:,} files"
        raise InputError(f"{path}: unpacked, the archive is past the limit of {limit}.")
    if count == 1 and (member.name != FORMAT_NAME or not member.isfile()):
        raise InputError(f"{path}: not a morph-allen model, because it does not start with {FORMAT_NAME}.")


def _check_format(path: Path, data: bytes) -> None:
    with damage_reported(path, ValueError, KeyError, TypeError):
        if (version := json.loads(data)["format_version"]) > FORMAT_VERSION:
            known = f"this morph-allen reads up to version {FORMAT_VERSION}"
            raise InputError(f"{path}: the model has format version {version}, and {known}. Upgrade morph-allen.")
