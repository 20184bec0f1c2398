"""What CSV and JSON lines share: a file of documents, each with its text and its other fields."""

import json
from abc import abstractmethod
from collections.abc import Container, Iterable, Iterator
from typing import Any, NamedTuple

from morph_allen.annotating.formats.interface import Parsed, Part, Reader
from morph_allen.files.reading import Block
from morph_allen.splitting.sentences import sentences_of_each

_PART_CHARACTERS = 2**16


class Document(NamedTuple):
    """`block` has the text, and the line on which the document starts."""

    block: Block
    fields: dict[str, Any]


class DocumentReader(Reader):
    @abstractmethod
    def documents(self, path: str) -> Iterator[Document]: ...

    def parts(self, path: str) -> Iterator[Part]:
        for batch in _batches(self.documents(path)):
            fields = dict.fromkeys(name for document in batch for name in document.fields)
            yield Part(batch, batch[-1].block.before_pause, tuple(fields))

    def parse(self, content: list[Document], name: str) -> Parsed:
        sentences, blocks = [], [document.block for document in content]
        names = [f"{name}:{block.line}" for block in blocks]
        for (_, fields), own in zip(content, sentences_of_each(blocks, names, self._splitter()), strict=True):
            for sentence in own:
                sentence.fields = fields
            if own:
                opening = own[0].rows[:1] if "id" not in fields else [[f"# newdoc id = {_one_line(fields['id'])}"]]
                metadata = [
                    [f"# meta::{_one_line(key)} = {_one_line(value)}"] for key, value in fields.items() if key != "id"
                ]
                own[0].rows[:1] = opening + metadata
            sentences += own
        return Parsed(sentences)


def field_as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def renamed_apart(field: str, taken: Container[str]) -> str:
    """A document's field must not hide one of the output's own."""
    return f"document_{field}" if field in taken else field


def _one_line(value: Any) -> str:
    return " ".join(field_as_text(value).split())


def _batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        # The fields count too, so that memory is bounded even where the texts are empty.
        size += len(document.block.text) + len(str(document.fields)) // 4 + 1
        if size > _PART_CHARACTERS or document.block.before_pause:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
