"""CSV: a document a row in, and a word a row out."""

import csv
import io
from collections.abc import Iterator

from morph_allen.analysis.word import Word
from morph_allen.annotating.formats.documents import Document, DocumentReader, field_as_text, renamed_apart
from morph_allen.annotating.formats.interface import Writer
from morph_allen.corpus.sentence import Sentence
from morph_allen.files.reading import Block
from morph_allen.files.spreadsheet import Spreadsheet, inert

_COLUMNS = ("file", "sent_id", "word_id", "form", "lemma", "upos", "xpos", "feats")
_OTHER_FIELDS = "other_fields"


class CsvReader(DocumentReader):
    def documents(self, path: str) -> Iterator[Document]:
        wanted = self._options.text_field
        table = Spreadsheet(path, lambda cells: wanted.casefold() in map(str.casefold, cells))
        if table.header is None:
            if not table.is_empty:
                raise table.error(1, f"no header row has a column '{wanted}'. Name the text's with --text-field.")
            return
        names = [name or f"column_{number}" for number, name in enumerate(table.header, 1)]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise table.error(table.header_line, f"two columns are named '{repeated[0]}'.")
        text_name = wanted if wanted in names else next(n for n in names if n.casefold() == wanted.casefold())
        for line, cells in table.rows():
            if not any(map(str.strip, cells)):
                continue
            if any(map(str.strip, cells[len(names) :])):
                cause = (
                    f"the row has {len(cells)} cells, and the header {len(names)}. Is a text not in quotation marks?"
                )
                raise table.error(line, cause)
            fields = dict(zip(names, cells + [""] * len(names), strict=False))
            yield Document(Block(table.path, line, 0, fields.pop(text_name)), fields)


class CsvWriter(Writer):
    """The first documents' fields become columns. Any others go into one more column, as JSON."""

    suffix = ".csv"
    signature = "\ufeff"

    def opening(self, fields: tuple[str, ...]) -> str:
        own = [*_COLUMNS, *["confidence"] * self._options.shows_confidence, *["rank"] * (self._options.top > 1)]
        carried = [renamed_apart(field, [*own, _OTHER_FIELDS]) for field in fields]
        return _lines([list(map(inert, [*own, *carried, _OTHER_FIELDS]))])

    def sentence(self, sentence: Sentence, words: list[Word], name: str, fields: tuple[str, ...]) -> str:
        others = dict(sentence.fields or {})
        carried = [inert(field_as_text(others.pop(field, ""))) for field in fields]
        carried.append(field_as_text(others) if others else "")
        place, rows = [inert(name), inert(sentence.comment("sent_id") or f"{name}:{sentence.line}")], []
        for number, word in enumerate(words, 1):
            for rank, own in enumerate((word, *word.alternatives), 1):
                values = (own.form, own.lemma, own.upos or "", own.xpos or "", own.feats if own.features else "")
                row = [*place, str(number), *map(inert, values)]
                if self._options.shows_confidence:
                    row += [f"{own.confidence:.4f}", *[str(rank)] * (self._options.top > 1)]
                rows.append(row + carried)
        return _lines(rows)


def _lines(rows: list[list[str]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()
