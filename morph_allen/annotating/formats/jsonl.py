"""JSON lines: a document a line in, and a sentence a line out."""

import json
from collections.abc import Iterator
from typing import Any

from morph_allen.analysis.requests import sentence_json
from morph_allen.analysis.word import Word
from morph_allen.annotating.formats.documents import Document, DocumentReader, renamed_apart
from morph_allen.annotating.formats.interface import Writer
from morph_allen.corpus import limits
from morph_allen.corpus.sentence import Sentence
from morph_allen.errors import InputError
from morph_allen.files.reading import Block, after_last_line, lines_of, read_blocks
from morph_allen.splitting.sentences import offsets_of


class JsonlReader(DocumentReader):
    def documents(self, path: str) -> Iterator[Document]:
        for block in read_blocks(path, after_last_line, 2**16):
            lines = list(lines_of(block))
            for number, line in lines:
                try:
                    text, fields = self._text_and_fields(line)
                except InputError as error:
                    raise block.error(number, error) from None
                yield Document(
                    Block(block.path, number, 0, text, block.before_pause and number == lines[-1][0]), fields
                )

    def _text_and_fields(self, line: str) -> tuple[str, dict[str, Any]]:
        try:
            fields = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise InputError(f"expected one JSON object a line ({getattr(error, 'msg', error)}).") from None
        if not isinstance(fields, dict):
            raise InputError(f"expected one JSON object a line, found {type(fields).__name__}.")
        if (name := self._options.text_field) not in fields:
            raise InputError(f"no field '{name}' among: {', '.join(fields):.200}. Name the text's with --text-field.")
        if "\\u" in line:  # Only an escape can write half of a surrogate pair.
            limits.check_text(json.dumps(fields, ensure_ascii=False))
        text = fields.pop(name)
        limits.check_text(text := "" if text is None else text)
        if "\0" in text:
            raise InputError("the text holds a zero character.")
        return text, fields


class JsonlWriter(Writer):
    suffix = ".jsonl"

    def sentence(self, sentence: Sentence, words: list[Word], name: str, fields: tuple[str, ...]) -> str:
        if not words:
            return ""
        described = sentence_json(words)
        if any("TokenRange=" in row[-1] for row in sentence.rows):
            for word, offsets in zip(described["words"], offsets_of(sentence), strict=True):
                if offsets:
                    word["start"], word["end"] = offsets
        carried = {renamed_apart(key, described): value for key, value in (sentence.fields or {}).items()}
        return json.dumps(carried | described, ensure_ascii=False) + "\n"
