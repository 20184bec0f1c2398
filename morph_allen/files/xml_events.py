"""An XML file as a stream of tags and text, from which it can be written again. No outside entity is read."""

import html.entities
from collections.abc import Iterator
from typing import IO, NamedTuple, NoReturn
from xml.parsers import expat

from morph_allen.errors import InputError
from morph_allen.files.reading import compression_checked

_CHUNK_BYTES = 2**16


class Tag(NamedTuple):
    """`attributes` is `None` in an end tag."""

    name: str
    attributes: dict[str, str] | None
    line: int

    @property
    def local_name(self) -> str:
        return self.name.rpartition(":")[2]


class Verbatim(NamedTuple):
    """A declaration, a comment or a processing instruction."""

    markup: str


Event = Tag | Verbatim | str


def events_in(file: IO[bytes], path: str) -> Iterator[Event]:
    parser, events = expat.ParserCreate(), list[Event]()

    def named_entity(name: str, is_parameter: bool) -> None:
        """One that only an outside DTD declares. Those of HTML mean the same in every DTD."""
        if not is_parameter:
            events.append(html.entities.html5.get(f"{name};") or refuse(f"the entity &{name}; is not declared here"))

    def refuse(cause: str) -> NoReturn:
        raise InputError(f"{path}:{parser.CurrentLineNumber}: {cause}, and no outside file is read.")

    parser.buffer_text = parser.specified_attributes = True
    parser.UseForeignDTD(True)
    parser.StartElementHandler = lambda name, own: events.append(Tag(name, own, parser.CurrentLineNumber))
    parser.EndElementHandler = lambda name: events.append(Tag(name, None, 0))
    parser.CharacterDataHandler = events.append
    parser.StartCdataSectionHandler = parser.EndCdataSectionHandler = lambda: None
    parser.XmlDeclHandler = lambda *_: events.append(Verbatim('<?xml version="1.0" encoding="UTF-8"?>'))
    parser.DefaultHandlerExpand = lambda markup: events.append(Verbatim(markup))
    parser.SkippedEntityHandler = named_entity
    parser.ExternalEntityRefHandler = lambda _, __, system, ___: refuse(f"an entity stands for the file {system}")
    has_ended = False
    while not has_ended:
        with compression_checked(path, parser.CurrentLineNumber):
            data = file.read(_CHUNK_BYTES)
        try:
            parser.Parse(data, has_ended := not data)
        except expat.ExpatError as error:
            raise InputError(
                f"{path}:{error.lineno}: the XML is not well formed: {expat.ErrorString(error.code)}."
            ) from None
        except InputError:
            raise
        except (ValueError, LookupError) as error:
            raise InputError(f"{path}:1: the XML's encoding cannot be read ({error}). Save it as UTF-8.") from None
        yield from events
        events.clear()
