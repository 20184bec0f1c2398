"""The files that a user means by some files and folders, and the names of their outputs and documents."""

import os
import re
import sys
from pathlib import Path
from typing import NamedTuple

from morph_allen.annotating.formats import format_of
from morph_allen.annotating.formats.interface import Source
from morph_allen.errors import InputError
from morph_allen.files.ledger import Ledger
from morph_allen.files.paths import STANDARD_STREAM, as_text, stem


class Input(NamedTuple):
    """`place` is its output's path within an output folder, without a suffix."""

    path: str
    place: Path

    @property
    def name(self) -> str:
        return re.sub(r"\s", "", as_text("-".join(self.place.parts)))


def inputs_of(arguments: list[str], input_format: str | None, out: str) -> list[Input]:
    inputs = []
    for argument in arguments or [STANDARD_STREAM]:
        if argument != STANDARD_STREAM and os.path.isdir(argument):
            # Several folders may have files of the same name, so each keeps its own name in the output.
            top = Path(Path(argument).resolve().name) if len(arguments) > 1 else Path()
            files = _files_in(Path(argument), input_format, Path(out))
            inputs += [Input(str(path), top / path.parent.relative_to(argument) / stem(path)) for path in files]
        else:
            inputs.append(Input(argument, Path("stdin" if argument == STANDARD_STREAM else stem(argument))))
    return inputs


def distinct_sources(inputs: list[Input]) -> list[Source]:
    """With a name for each, so that no two sentences of one output have the same id."""
    sources: dict[str, Source] = {}
    for number, own in enumerate(inputs, 1):
        name = own.name
        while name in sources:
            name = f"{name}-{number}"
        sources[name] = Source(own.path, name)
    return list(sources.values())


def _files_in(folder: Path, input_format: str | None, out: Path) -> list[Path]:
    """Those of a known extension. Hidden files and our own earlier outputs are no part of a corpus."""
    files = []
    for parent, folders, names in os.walk(folder, onerror=_raise):
        folders[:] = [own for own in folders if own[0] != "." and Path(parent, own).resolve() != out.resolve()]
        files += [Path(parent, name) for name in names if not name.startswith((".", "~$"))]
    outputs = {path.resolve() for path in (out, *(Ledger(out).files() if out.is_dir() else ()))}
    files = sorted(path for path in files if path.resolve() not in outputs)
    wanted = "text" if input_format in ("lines", "tokens") else input_format
    chosen = [path for path in files if format_of(path) and wanted in (None, format_of(path))]
    if input_format and not chosen:
        chosen = files
    if not chosen:
        raise InputError(f"{folder}: the folder has no file of a known extension. Name the format with --input.")
    if left_out := sorted(set(files).difference(chosen)):
        print(f"{folder}: left out {len(left_out):,} files of other kinds, such as {left_out[0]}.", file=sys.stderr)
    return chosen


def _raise(error: OSError) -> None:
    raise error
