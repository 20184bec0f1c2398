"""Reading text in blocks of bounded size, and writing files whole or not at all."""

import gzip
import lzma
import os
import re
import shutil
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from morph_allen.corpus import limits
from morph_allen.errors import InputError

STANDARD_STREAM = "-"
PathLike = str | os.PathLike[str]

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}
_UP_TO_LAST_BLANK_LINE = re.compile(r".*\n[ \t]*\n", re.DOTALL)


class Block(NamedTuple):
    """A part of a file that can be parsed without the rest. `line` and `offset` say where it starts."""

    path: str
    line: int
    offset: int
    text: str

    def error(self, line: int, cause: object) -> InputError:
        return InputError(f"{self.path}:{line}: {cause}")

    def line_at(self, position: int) -> int:
        return self.line + self.text.count("\n", 0, position)


def after_last_line(text: str) -> int:
    return text.rfind("\n") + 1


def after_last_blank_line(text: str) -> int:
    match = _UP_TO_LAST_BLANK_LINE.match(text)
    return match.end() if match else 0


def read_blocks(path: PathLike, cut: Callable[[str], int], size: int, newline: str | None = None) -> Iterator[Block]:
    """Yields a UTF-8 file in blocks of about `size` characters, each ending where `cut` allows."""
    piped = path == STANDARD_STREAM
    opener = _OPENERS.get(Path(path).suffix.lower(), open)
    source = os.dup(sys.stdin.fileno()) if piped else path
    rest = Block("<stdin>" if piped else str(path), 1, 0, "")
    with opener(source, "rt", encoding="utf-8-sig", errors="surrogateescape", newline=newline) as file:
        while True:
            try:
                more = file.read(size)
            except (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error) as error:
                raise rest.error(rest.line, f"the compressed file is damaged or cut short ({error}).") from None
            rest = rest._replace(text=rest.text + more)
            _check_text(rest)
            if len(more) < size:
                break
            if end := cut(rest.text):
                yield rest._replace(text=rest.text[:end])
                rest = Block(rest.path, rest.line_at(end), rest.offset + end, rest.text[end:])
            _check_size(rest)
    if rest.text:
        yield rest


def read_lines(path: PathLike) -> Iterator[tuple[int, str]]:
    """Yields the lines that are not blank, with their numbers."""
    for block in read_blocks(path, after_last_line, 2**16):
        yield from lines_of(block)


def lines_of(block: Block) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(block.text.split("\n"), block.line):
        check_line(block, number, line)
        if line := line.removeprefix("\ufeff").rstrip(" \t"):
            yield number, line


def check_line(block: Block, number: int, line: str) -> None:
    if len(line) > limits.LINE_CHARACTERS:
        raise block.error(number, f"the line is longer than the limit of {limits.LINE_CHARACTERS:,} characters.")


def _check_text(block: Block) -> None:
    if (position := block.text.find("\0")) >= 0:
        cause = "found a zero byte, so this is UTF-16 or not text at all. Save the file as UTF-8."
        raise block.error(block.line_at(position), cause)
    try:
        block.text.encode()
    except UnicodeEncodeError as error:
        cause = f"byte 0x{ord(block.text[error.start]) & 0xFF:02X} is not valid UTF-8. Save the file as UTF-8."
        raise block.error(block.line_at(error.start), cause) from None


def _check_size(unfinished: Block) -> None:
    start = after_last_line(unfinished.text)
    check_line(unfinished, unfinished.line_at(start), unfinished.text[start:])
    if len(unfinished.text) > limits.SENTENCE_CHARACTERS:
        cause = f"no blank line within the limit of {limits.SENTENCE_CHARACTERS:,} characters for a sentence."
        raise unfinished.error(unfinished.line, cause)


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yields a path to write to. It takes the place of `path` only if the block ends without an error."""
    if Path(path).is_dir():
        raise InputError(f"{path}: is a folder, where a file was expected.")
    if Path(path).exists() and not Path(path).is_file():
        yield Path(path)  # a pipe or a device
        return
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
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
    """Opens a UTF-8 output, compressed if its name says so, that appears whole or not at all."""
    if path == STANDARD_STREAM:
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")  # type: ignore[union-attr]
        yield sys.stdout
        return
    opener = _OPENERS.get(Path(path).suffix.lower(), open)
    with replacing(path) as partial, opener(partial, "wt", encoding="utf-8", newline="\n") as file:
        yield file


def stem(path: PathLike) -> str:
    """A file's name without its format and compression suffixes."""
    path = Path(path)
    return (path.with_suffix("") if path.suffix.lower() in _OPENERS else path).stem


def cache_folder() -> Path:
    """Where downloads and converted embeddings are kept."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "morph-allen")
    return Path(os.environ.get("MORPH_ALLEN_CACHE") or default)
