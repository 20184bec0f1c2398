"""The progress bar of `annotate`."""

import sys
from collections.abc import Iterable
from typing import IO, Any

from morph_allen.annotating.formats.interface import Annotated
from morph_allen.files.paths import STANDARD_STREAM


class FileProgress:
    """A bar on a terminal's standard error, unless the output is going to the same screen."""

    def __init__(self, num_files: int, out: str) -> None:
        self._num_files, self._files_done = num_files, 0
        self._bar: Any = None
        if sys.stderr.isatty() and not (out == STANDARD_STREAM and sys.stdout.isatty()):
            from tqdm import tqdm

            tqdm.monitor_interval = 0  # Its thread must not be running when the workers are forked.
            self._bar = tqdm(unit=" words", unit_scale=True, delay=1)

    def write(self, pieces: Iterable[Annotated], file: IO[str]) -> None:
        """Writes one input's annotation, and passes each piece on at once to whoever is reading."""
        self._files_done += 1
        for piece in pieces:
            file.write(piece.text)
            file.flush()
            if self._bar is not None:
                self._bar.set_description(f"file {self._files_done} of {self._num_files}", refresh=False)
                self._bar.update(piece.words)

    def skip(self) -> None:
        self._files_done += 1

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
