"""The tokens format: a sentence a line, words between spaces."""

import re
from collections.abc import Iterator

from morph_allen.corpus import limits
from morph_allen.corpus.sentence import Sentence
from morph_allen.errors import InputError
from morph_allen.files.paths import PathLike
from morph_allen.files.reading import Block, after_last_line, lines_of, read_blocks

# Every kind of space parts words, the no-break ones too. Other separators, such as U+2028, occur inside real forms.
_WORD = re.compile(r"[^\t \xa0\u1680\u2000-\u200a\u202f\u205f\u3000]+")


def blocks(path: PathLike) -> Iterator[Block]:
    return read_blocks(path, after_last_line, 2**16)


def parse(block: Block, document: str) -> list[Sentence]:
    sentences = []
    for number, line in lines_of(block):
        forms = _WORD.findall(line)
        try:
            limits.check_forms(forms)
        except InputError as error:
            raise block.error(number, error) from None
        comments = [f"# sent_id = {document}:{number}", f"# text = {' '.join(forms)}"]
        if forms:
            sentences.append(Sentence.of_forms(forms, comments, number))
    return sentences
