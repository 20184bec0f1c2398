"""Writing files whole or not at all, and never over an input."""

import os
import re
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO

from morph_allen.errors import InputError
from morph_allen.files.paths import STANDARD_STREAM, PathLike, opener_for

_PARTIAL = re.compile(r"\.(?P<name>.+)\.(?P<process>[0-9]{1,9})\.partial", re.DOTALL)
# A character takes up to four bytes, and a file's name may have 255.
_NAME_IN_PARTIAL = 56


def refuse_inputs(outputs: Iterable[PathLike], inputs: Iterable[PathLike | None]) -> None:
    """No output may be one of the inputs, under any name, and no option allows it."""
    known = {_identity(path, stream=0): path for path in inputs if path}
    for output in outputs:
        if (identity := _identity(output, stream=1)) and identity in known:
            name = "standard output" if output == STANDARD_STREAM else output
            raise InputError(f"{name}: this would overwrite the input {known[identity]}. Choose another output.")


def refuse_read_only(path: PathLike) -> None:
    """Renaming over a file would ignore its mode, which says that its owner wants it kept."""
    if os.path.isfile(path) and not (os.stat(path).st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise InputError(f"{path}: the file is read-only. Choose another output, or make it writable.")


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yields a path to write to. It takes the place of `path` only if the block ends without an error."""
    if Path(path).is_dir():
        raise InputError(f"{path}: is a folder, where a file was expected.")
    refuse_read_only(path)
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    _clear_abandoned(target)
    partial = target.with_name(f".{target.name[:_NAME_IN_PARTIAL]}.{os.getpid()}.partial")
    try:
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
    except OSError as error:
        if error.filename in (None, str(partial)):
            error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def writing(path: PathLike) -> Iterator[IO[str]]:
    """Opens a UTF-8 output, compressed if its name says so. A file appears whole or not at all."""
    if path == STANDARD_STREAM:
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")  # type: ignore[union-attr]
        yield sys.stdout
    elif is_stream(Path(path)):
        with opener_for(path)(path, "at", encoding="utf-8", newline="\n") as file:
            yield file
    else:
        with replacing(path) as partial, opener_for(path)(partial, "wt", encoding="utf-8", newline="\n") as file:
            yield file


def _identity(path: PathLike, stream: int) -> tuple[int, int] | None:
    """What tells a plain file from all others. `stream` is the descriptor that `-` stands for."""
    try:
        status = os.stat(stream if path == STANDARD_STREAM else path)
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def is_stream(path: Path) -> bool:
    """A pipe, a device, or a name such as /dev/stdout for a file that the shell has already opened."""
    if not path.exists() or path.is_dir():
        return False
    while not (is_descriptor := path.parent.resolve().match("/proc/*/fd") or path.parent == Path("/dev/fd")):
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return is_descriptor or not path.is_file()


def _clear_abandoned(target: Path) -> None:
    """Deletes what killed processes left of their attempts at `target`."""
    for partial, process in _partials_in(target.parent).pop(target.name[:_NAME_IN_PARTIAL], []):
        import psutil

        if not psutil.pid_exists(process):
            with suppress(OSError):
                partial.unlink()


@cache  # A folder of many outputs is listed once, not once for each.
def _partials_in(folder: Path) -> dict[str, list[tuple[Path, int]]]:
    partials: dict[str, list[tuple[Path, int]]] = {}
    for path in folder.glob(".*.partial"):
        if parts := _PARTIAL.fullmatch(path.name):
            partials.setdefault(parts["name"], []).append((path, int(parts["process"])))
    return partials
