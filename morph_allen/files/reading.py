"""Reading text in blocks of bounded size, from a file or from a pipe that may fall silent."""

import codecs
import gzip
import io
import lzma
import os
import re
import select
import stat
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from morph_allen.errors import InputError
from morph_allen.files.paths import STANDARD_STREAM, PathLike, opener_for, shown_name

LINE_CHARACTERS = 1_000_000
SENTENCE_CHARACTERS = 8_000_000

_UP_TO_LAST_BLANK_LINE = re.compile(r".*\n[ \t]*\n", re.DOTALL)
_PAUSE_SECONDS = 0.05


class Block(NamedTuple):
    """A part of a file that can be parsed without the rest. `line` and `offset` say where it starts.

    `before_pause` says that the input has fallen silent, so that whoever sent it may be waiting for an answer.
    """

    path: str
    line: int
    offset: int
    text: str
    before_pause: bool = False

    def error(self, line: int, cause: object) -> InputError:
        return InputError(f"{self.path}:{line}: {cause}")

    def line_at(self, position: int) -> int:
        return self.line + self.text.count("\n", 0, position)

    def cut_at(self, position: int) -> tuple["Block", "Block"]:
        rest = self._replace(line=self.line_at(position), offset=self.offset + position, text=self.text[position:])
        return self._replace(text=self.text[:position]), rest


def after_last_line(text: str) -> int:
    return text.rfind("\n") + 1


def after_last_blank_line(text: str) -> int:
    match = _UP_TO_LAST_BLANK_LINE.match(text)
    return match.end() if match else 0


def open_binary(path: PathLike) -> io.BufferedReader:
    return opener_for(path)(os.dup(sys.stdin.fileno()) if path == STANDARD_STREAM else path, "rb")


@contextmanager
def compression_checked(path: str, line: int) -> Iterator[None]:
    try:
        yield
    except (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"{path}:{line}: the compressed file is damaged or cut short ({error}).") from None


def read_chunks(path: PathLike, size: int, keep_line_ends: bool = False) -> Iterator[Block]:
    """Yields a UTF-8 file in parts of about `size` bytes, cut anywhere. A pause in a pipe ends a part too."""
    decoder = io.IncrementalNewlineDecoder(
        codecs.getincrementaldecoder("utf-8-sig")("surrogateescape"), translate=not keep_line_ends
    )
    chunk = Block(shown_name(path), 1, 0, "")
    with open_binary(path) as file:
        has_ended = False
        while not has_ended:
            with compression_checked(chunk.path, chunk.line):
                data, is_paused = _read(file, size)
            has_ended = len(data) < size and not is_paused
            chunk = chunk._replace(text=decoder.decode(data, final=has_ended), before_pause=is_paused)
            _check_text(chunk)
            yield chunk
            _, chunk = chunk.cut_at(len(chunk.text))


def read_blocks(path: PathLike, cut: Callable[[str], int], size: int, keep_line_ends: bool = False) -> Iterator[Block]:
    """Yields a UTF-8 file in blocks of about `size` bytes, each ending where `cut` allows."""
    rest = None
    for chunk in read_chunks(path, size, keep_line_ends):
        rest = rest._replace(text=rest.text + chunk.text, before_pause=chunk.before_pause) if rest else chunk
        block, rest = rest.cut_at(cut(rest.text))
        if block.text or block.before_pause:
            yield block
        _check_size(rest)
    if rest and rest.text:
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
    if len(line) > LINE_CHARACTERS:
        raise block.error(number, f"the line is longer than the limit of {LINE_CHARACTERS:,} characters.")


def _read(file: io.BufferedReader, size: int) -> tuple[bytes, bool]:
    """Up to `size` bytes, and whether a pipe fell silent before there were so many."""
    if not isinstance(file, io.BufferedReader) or stat.S_ISREG(os.fstat(file.fileno()).st_mode):
        return file.read(size), False
    data = b""
    while len(data) < size and (more := file.read1(size - len(data))):
        data += more
        # Windows cannot wait on a pipe for a while, so there every read counts as the last before a pause.
        if sys.platform == "win32" or not select.select([file], [], [], _PAUSE_SECONDS)[0]:
            return data, True
    return data, False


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
    if len(unfinished.text) > SENTENCE_CHARACTERS:
        cause = f"no blank line within the limit of {SENTENCE_CHARACTERS:,} characters for a sentence."
        raise unfinished.error(unfinished.line, cause)
