"""The CoNLL-U format."""

import re
from collections.abc import Iterable, Iterator

from morph_allen.corpus import limits
from morph_allen.corpus.sentence import FORM, ID, Row, Sentence
from morph_allen.errors import InputError
from morph_allen.files.paths import PathLike
from morph_allen.files.reading import Block, after_last_blank_line, check_line, read_blocks
from morph_allen.files.writing import writing

COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")

_RANGE_OR_EMPTY_NODE = re.compile(r"[0-9]+[-.][1-9][0-9]*")
_DECLARED_COLUMNS = re.compile(r"#\s*global\.columns\s*=(.*)")
_QUOTED_BY_SPREADSHEET = '\t""""\t'


def read(path: PathLike) -> Iterator[Sentence]:
    for block in blocks(path):
        yield from parse(block)


def blocks(path: PathLike) -> Iterator[Block]:
    return read_blocks(path, after_last_blank_line, 2**19)


def parse(block: Block) -> list[Sentence]:
    sentences = []
    rows: list[Row] = []
    words: list[Row] = []
    lines = block.text.removesuffix("\n").split("\n")
    for number, line in enumerate(lines, block.line):
        row = line.split("\t")
        if len(row) == 10 and row[ID] == str(len(words) + 1) and len(line) < 1000 and "" not in row:
            words.append(row)
        elif row := _other_line(block, number, line, len(words)):
            if row[ID].isdigit():
                words.append(row)
        else:
            if rows:
                sentences.append(Sentence(rows, words, number - len(rows)))
                rows, words = [], []
            continue
        rows.append(row)
    if rows:
        sentences.append(Sentence(rows, words, block.line + len(lines) - len(rows), bool(words)))
    _check_block(block, sentences)
    return sentences


def serialize(sentence: Sentence) -> str:
    return "\n".join(map("\t".join, sentence.rows)) + ("\n\n" if sentence.ends_in_blank_line else "\n")


def write(sentences: Iterable[Sentence], path: PathLike) -> None:
    with writing(path) as file:
        file.writelines(map(serialize, sentences))


def _other_line(block: Block, number: int, line: str, words_so_far: int) -> Row:
    """The row for anything but a plain word line; empty for a blank line."""
    check_line(block, number, line)
    line = line.removeprefix("\ufeff")
    if line.startswith("#"):
        if (declared := _DECLARED_COLUMNS.match(line)) and tuple(declared[1].upper().split()) != COLUMNS:
            raise block.error(number, f"the file declares other columns than CoNLL-U's own: {' '.join(COLUMNS)}.")
        # A spreadsheet pads a comment to the width of the other rows.
        return [line.rstrip("\t") if line.endswith("\t\t") else line]
    if not line.strip(" \t"):
        return []
    row = line.split("\t")
    while len(row) > 10 and not row[-1].strip(" "):
        row.pop()
    if cause := _fault(row, words_so_far):
        raise block.error(number, cause)
    return row


def _fault(row: Row, words_so_far: int) -> str | None:
    first = row[ID]
    if first.startswith('"'):
        return "the line starts with a quotation mark, as a spreadsheet adds. Save the file without quoting."
    if len(row) != 10:
        cause = f"expected 10 tab-separated columns, found {len(row)}."
        for separator, name in ((";", "semicolons"), (",", "commas"), (" ", "spaces")):
            if len(row) == 1 and first.count(separator) >= 9 and first[0] in "0123456789" + separator:
                return f"{cause} The line uses {name}; CoNLL-U needs tabs."
        return cause if first[:1].isdigit() else f"{cause} Is this CoNLL-U? A comment starts with #."
    if "" in row:
        return f"the {COLUMNS[row.index('')]} column is empty. CoNLL-U writes _ for no value."
    if len(row[FORM]) > limits.WORD_CHARACTERS:
        return f"the word has {len(row[FORM]):,} characters; the limit is {limits.WORD_CHARACTERS:,}."
    if first == str(words_so_far + 1) or _RANGE_OR_EMPTY_NODE.fullmatch(first):
        return None
    if first == "1":
        return "word IDs start again at 1. A blank line must come between sentences."
    if re.fullmatch(r"[0-9]+[.,]0+", first):
        return f"the word ID {first} has decimals, as a spreadsheet or pandas may add. IDs are whole numbers."
    if first.upper() == "ID":
        return "CoNLL-U has no header row. Remove this line."
    return f"expected word ID {words_so_far + 1}, a range or an empty node, found {first[:20]!r}."


def _check_block(block: Block, sentences: list[Sentence]) -> None:
    for sentence in sentences:
        if len(sentence.words) > limits.SENTENCE_WORDS:
            try:
                limits.check_forms(sentence.forms)
            except InputError as error:
                raise block.error(sentence.line, error) from None
    if (position := block.text.find(_QUOTED_BY_SPREADSHEET)) >= 0 and '\t"\t' not in block.text:
        cause = 'found """", which is how a spreadsheet saves a quotation mark. Save the file without quoting.'
        raise block.error(block.line_at(position), cause)
