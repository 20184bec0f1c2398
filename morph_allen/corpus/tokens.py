"""The tokens format: a sentence a line, words between spaces."""

from collections.abc import Iterator

from morph_allen.corpus import files, limits
from morph_allen.corpus.files import Block, PathLike
from morph_allen.corpus.sentence import Sentence
from morph_allen.errors import InputError


def blocks(path: PathLike) -> Iterator[Block]:
    return files.read_blocks(path, files.after_last_line, 2**16)


def parse(block: Block) -> list[Sentence]:
    sentences = []
    for number, line in files.lines_of(block):
        forms = list(filter(None, line.replace("\t", " ").split(" ")))
        if len(forms) == 1 and line.count("\xa0") > 2:
            raise block.error(number, "the words have no-break spaces between them. Use plain spaces, or --input text.")
        try:
            limits.check_forms(forms)
        except InputError as error:
            raise block.error(number, error) from None
        comments = [f"# sent_id = {number}", f"# text = {' '.join(forms)}"]
        sentences.append(Sentence.of_forms(forms, comments, number))
    return sentences
