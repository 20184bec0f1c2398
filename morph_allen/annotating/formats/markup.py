"""What the writers of vertical files and of XML share: documents as elements, with their fields as attributes."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from morph_allen.analysis.annotation import by_token
from morph_allen.analysis.word import Word
from morph_allen.annotating.formats.documents import field_as_text
from morph_allen.annotating.formats.interface import Annotated, Writer
from morph_allen.corpus.sentence import Sentence
from morph_allen.errors import InputError
from morph_allen.splitting.spacing import marked_spaces

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_SPECIAL = re.compile('[&<>"\x00-\x1f\ufffe\uffff]')
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}


class MarkupWriter(Writer):
    """A document's element may span parts, so each start of a document also closes the one before."""

    document_element: str
    id_attribute: str

    def around_input(self, pieces: Iterable[Annotated], name: str) -> Iterator[Annotated]:
        closing, is_open = f"</{self.document_element}>\n", False
        for piece in pieces:
            if piece.text and not is_open:
                is_open, start = True, "" if piece.text.startswith(closing) else self._document_start(name, {})
                piece = piece._replace(text=start + piece.text.removeprefix(closing))
            yield piece
        yield Annotated(closing * is_open)

    def sentence(self, sentence: Sentence, words: list[Word], name: str, fields: tuple[str, ...]) -> str:
        start = ""
        if (document := sentence.comment("newdoc id")) is not None:
            start = f"</{self.document_element}>\n{self._document_start(document, sentence.fields or {})}"
        return start + (self._tokens(by_token(sentence, words), marked_spaces(sentence)) if words else "")

    @abstractmethod
    def _tokens(self, tokens: list[Word], spaces: list[bool]) -> str:
        """One sentence. `spaces` says whether one follows each token."""

    def _document_start(self, document: str, fields: dict[str, Any]) -> str:
        values = {self.id_attribute: document}
        for field, value in fields.items():
            name = re.sub(r"^(?![A-Za-z_])|[^A-Za-z0-9_\xc0-\xd6\xd8-\xf6\xf8-\u0131]", "_", field)
            while name in values:
                name += "_"
            if field != "id":
                values[name] = field_as_text(value)
        return f"<{self.document_element}{attributes(values)}>\n"


def attributes(values: Mapping[str, str]) -> str:
    return "".join(f' {name}="{escaped(value)}"' for name, value in values.items())


def escaped(text: str) -> str:
    return text if text.isalnum() else _SPECIAL.sub(_entity, text)


def _entity(found: re.Match) -> str:
    if _NOT_IN_XML.match(found[0]):
        raise InputError(f"XML cannot hold the character U+{ord(found[0]):04X}, which is in {found.string[:40]!r}.")
    return _ENTITIES[found[0]]
