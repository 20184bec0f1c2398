"""The formats of `annotate`. Each is a module with a `Reader`, a `Writer` or both, imported only when it is used."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from morph_allen.annotating.formats.interface import Options, Reader, Writer
from morph_allen.files.paths import PathLike, uncompressed
from morph_allen.splitting.splitter import Splitter

_READERS = {
    "conllu": "conllu.ConlluReader",
    "text": "text.TextReader",
    "lines": "text.LinesReader",
    "tokens": "text.TokensReader",
    "vertical": "vertical.VerticalReader",
    "xml": "xml.XmlReader",
    "csv": "csv.CsvReader",
    "jsonl": "jsonl.JsonlReader",
}
_WRITERS = {
    "conllu": "conllu.ConlluWriter",
    "jsonl": "jsonl.JsonlWriter",
    "table": "table.TableWriter",
    "vertical": "vertical.VerticalWriter",
    "xml": "xml.XmlWriter",
    "csv": "csv.CsvWriter",
}
_SUFFIXES = {
    "conllu": ".conllu .conll",
    "text": ".txt",
    "vertical": ".vrt .vert .vertical",
    "xml": ".xml .tei",
    "csv": ".csv .tsv",
    "jsonl": ".jsonl .ndjson",
}
INPUTS, OUTPUTS = tuple(_READERS), tuple(_WRITERS)


def format_of(path: PathLike) -> str | None:
    """The input format that a file's extension stands for."""
    suffix = uncompressed(path).suffix.lower()
    return next((name for name, suffixes in _SUFFIXES.items() if suffix in suffixes.split()), None)


def reader_named(name: str, splitter: Callable[[], Splitter], options: Options) -> Reader:
    return _class(_READERS[name])(splitter, options)


def writer_named(name: str, options: Options) -> Writer:
    return _class(_WRITERS[name])(options)


def _class(name: str) -> Any:
    module, own = name.split(".")
    return getattr(import_module(f"{__name__}.{module}"), own)
