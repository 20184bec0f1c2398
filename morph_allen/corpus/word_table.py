"""Annotated words as Pyrrha, pie and TreeTagger users keep them: a word a row, and blank lines between sentences."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from more_itertools import consecutive_groups

from morph_allen.corpus import conllu, limits
from morph_allen.corpus.sentence import BLANK, FORM, LEMMA, UPOS, XPOS, Sentence
from morph_allen.errors import InputError
from morph_allen.files.paths import PathLike, is_pipe, uncompressed
from morph_allen.files.reading import read_lines
from morph_allen.files.spreadsheet import Spreadsheet, unquoted

_ROLES = {
    FORM: ("form", "token", "word"),
    LEMMA: ("lemma",),
    UPOS: ("pos", "tag", "upos", "xpos"),
    XPOS: ("morph", "msd", "feats"),
}
_MARKUP = re.compile(r"</?[A-Za-z][^\t]*>")
_UNKNOWN_LEMMA = "<unknown>"
_SAMPLED_ROWS = 2000

_Rows = Iterable[tuple[int, list[str]]]


def read_treebank(path: PathLike) -> Iterator[Sentence]:
    """An annotated corpus, whether it is CoNLL-U or a table."""
    if is_pipe(path):
        return conllu.read(path)
    lines = [line for _, line in islice(read_lines(path), 50)]
    is_numbered = any(re.match(r"1(-[0-9]+)?(\t[^\t]*){5}|1([;, ][^;, ]*){9}", line) for line in lines)
    if is_numbered or (uncompressed(path).suffix.lower() == ".conllu"):
        return conllu.read(path)
    table = Spreadsheet(path, lambda cells: {FORM, LEMMA} <= _columns_named(cells).keys())
    if table.header:
        return _sentences(table.path, _cells(table), _columns_named(table.header))
    if 2 * sum(line.count("\t") in (2, 3) for line in lines) > sum(not _is_markup([line]) for line in lines):
        return _sentences(table.path, _split_at_tabs(path), _columns_by_content(path))
    return conllu.read(path)


def _columns_named(header: list[str]) -> dict[int, int]:
    names = [cell.lower() for cell in header]
    return {role: names.index(name) for role, own in _ROLES.items() for name in reversed(own) if name in names}


def _cells(table: Spreadsheet) -> _Rows:
    if table.delimiter == "\t":
        return ((line, cells) for line, cells in _split_at_tabs(table.path) if line > table.header_line)
    return table.rows()


def _split_at_tabs(path: PathLike) -> _Rows:
    """Between tabs, taggers write a quotation mark as it is, where a spreadsheet quotes it, and R quotes every cell."""
    for number, line in read_lines(path):
        cells = list(map(unquoted, line.split("\t")))
        yield number, [] if set(cells) == {'""'} else cells


def _columns_by_content(path: PathLike) -> dict[int, int]:
    """TreeTagger has the tag before the lemma. The lemma is the one that starts as the form does."""
    rows = [cells for _, cells in islice(_split_at_tabs(path), _SAMPLED_ROWS) if len(cells) > 2]

    def alike(first: int, second: int) -> int:
        return sum(cells[first][:2].lower() == cells[second][:2].lower() for cells in rows)

    lemma = max((1, 2), key=lambda column: alike(0, column))
    if alike(1, 2) > alike(0, lemma):
        raise InputError(f"{path}:1: the first column does not hold the forms. Add a header: form, lemma, tag.")
    return {FORM: 0, LEMMA: lemma, UPOS: 3 - lemma} | ({XPOS: 3} if any(len(cells) > 3 for cells in rows) else {})


def _sentences(path: str, rows: _Rows, columns: dict[int, int]) -> Iterator[Sentence]:
    """Tags go where no scheme reorders them. One column of them is XPOS, and two are UPOS and XPOS."""
    if XPOS not in columns:
        columns = {XPOS if role == UPOS else role: column for role, column in columns.items()}
    words = ((line, cells) for line, cells in rows if any(map(str.strip, cells)) and not _is_markup(cells))
    # Whatever stands between two rows of words ends a sentence.
    for group in consecutive_groups(words, lambda row: row[0]):
        lines, table = zip(*group, strict=True)
        sentence = Sentence.of_forms([BLANK] * len(table), line=lines[0])
        for line, cells, row in zip(lines, table, sentence.words, strict=True):
            if len(cells) < 2 or not cells[columns[FORM] :] or not cells[columns[FORM]].strip():
                raise InputError(f"{path}:{line}: expected a form, a lemma and a tag, each in a column of its own.")
            for role, column in columns.items():
                row[role] = " ".join(cells[column].split()) or BLANK if column < len(cells) else BLANK
            row[LEMMA] = BLANK if row[LEMMA] == _UNKNOWN_LEMMA else row[LEMMA]
        try:
            limits.check_forms(sentence.forms)
        except InputError as error:
            raise InputError(f"{path}:{lines[0]}: {error} A blank line must come between sentences.") from None
        yield sentence


def _is_markup(cells: list[str]) -> bool:
    return not any(cells[1:]) and bool(_MARKUP.fullmatch(cells[0]))
