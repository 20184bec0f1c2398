"""Finds the text of an XML file: its paragraphs, and any words that it marks. The names are TEI's and HTML's."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from morph_allen.errors import InputError
from morph_allen.files.reading import SENTENCE_CHARACTERS
from morph_allen.files.xml_events import Event, Tag

_TEI_ROOTS = ("TEI", "TEI.2", "teiCorpus")
_WORDS = ("w", "pc")
_PARAGRAPHS = frozenset(
    "p ab s l u head item li cell td th title speaker stage h1 h2 h3 h4 h5 h6 byline dateline".split()
)
_BLOCKS = (_PARAGRAPHS - {"title"}) | frozenset("div lg list ul ol table row tr sp text body front back".split())
_BREAKS = frozenset("lb pb cb br".split())
_INLINE = _BREAKS | frozenset(
    "hi emph i b em strong span a name persName placeName orgName foreign choice seg c".split()
)
# A note or a figure interrupts a sentence, which goes on after it.
_ASIDES = frozenset(("note", "figure"))
_UNREAD = frozenset("teiHeader del fw rdg script style".split())
_UNREAD_IN_CHOICE = frozenset(("sic", "orig", "abbr"))
_PART_EVENTS, _PART_CHARACTERS = 2**14, 2**16
_MOST_EVENTS = 2_000_000


@dataclass(slots=True)
class Paragraph:
    """`texts` has the position of each event that it is made of. `words` has the start and end of each `<w>`."""

    line: int
    is_sentence: bool
    texts: list[int] = field(default_factory=list)
    words: list[tuple[int, int]] = field(default_factory=list)


class Section(NamedTuple):
    """Events that begin and end between paragraphs."""

    path: str
    events: list[Event]
    paragraphs: list[Paragraph]
    has_words: bool


@dataclass(slots=True)
class _Element:
    name: str
    is_read: bool
    holds_text: bool = False
    is_inline: bool = False
    is_in_sentence: bool = False
    is_in_word: bool = False
    start: int = 0
    # For an aside: the paragraph that it interrupts.
    interrupted: Paragraph | None = None


def has_words(events: Iterable[Event]) -> bool:
    return any(isinstance(event, Tag) and event.local_name == "w" for event in events)


class Structure:
    def __init__(self, path: str, has_words: bool) -> None:
        self._section = Section(path, [], [], has_words)
        self._open = [_Element("", is_read=True)]
        self._paragraph: Paragraph | None = None
        self._line = 1
        self._characters = self._asides = 0
        self._is_tei = False

    def sections(self, events: Iterable[Event]) -> Iterator[Section]:
        for event in events:
            section = self._section
            position = len(section.events)
            section.events.append(event)
            if isinstance(event, str):
                self._text(event, position)
            elif isinstance(event, Tag) and event.attributes is not None:
                self._start(event, position)
            elif isinstance(event, Tag):
                self._end(position)
                is_full = position > _PART_EVENTS or self._characters > _PART_CHARACTERS
                if is_full and not (self._paragraph or self._asides or self._open[-1].is_in_word):
                    yield section
                    self._section, self._characters = section._replace(events=[], paragraphs=[]), 0
            if position > _MOST_EVENTS or self._characters > SENTENCE_CHARACTERS:
                limit = f"{SENTENCE_CHARACTERS:,} characters or {_MOST_EVENTS:,} tags"
                raise InputError(f"{section.path}:{self._line}: no paragraph ends within the limit of {limit}.")
        yield self._section

    def _text(self, text: str, position: int) -> None:
        self._characters += len(text)
        if self._open[-1].is_read and (self._paragraph or not text.isspace()):
            self._open[-1].holds_text |= not text.isspace()
            self._current().texts.append(position)

    def _start(self, tag: Tag, position: int) -> None:
        name, parent, self._line = tag.local_name, self._open[-1], tag.line
        self._is_tei |= name in _TEI_ROOTS
        is_unread = name in _UNREAD or name in _TEI_ROOTS or (name in _UNREAD_IN_CHOICE and parent.name == "choice")
        is_read = (parent.is_read or (self._is_tei and name == "text")) and not is_unread
        is_inline = (
            parent.is_in_word or name in _INLINE or name in _WORDS or (parent.holds_text and name not in _BLOCKS)
        )
        element = _Element(name, is_read, is_inline or name in _PARAGRAPHS, is_inline, start=position)
        element.is_in_sentence = name == "s" or (parent.is_in_sentence and name not in _ASIDES)
        element.is_in_word = parent.is_in_word or name in _WORDS
        if name in _ASIDES:
            element.interrupted, self._paragraph = self._paragraph, None
            self._asides += 1
        elif not is_inline:
            self._paragraph = None
        elif name in _BREAKS and self._paragraph and is_read:
            self._paragraph.texts.append(position)
        self._open.append(element)

    def _end(self, position: int) -> None:
        element = self._open[-1]
        if element.name in _WORDS and element.is_read and not self._open[-2].is_in_word:
            self._current().words.append((element.start, position))
        self._open.pop()
        if element.name in _ASIDES:
            self._paragraph = element.interrupted
            self._asides -= 1
        elif not element.is_inline:
            self._paragraph = None

    def _current(self) -> Paragraph:
        if self._paragraph is None:
            self._paragraph = Paragraph(self._line, self._open[-1].is_in_sentence)
            self._section.paragraphs.append(self._paragraph)
        return self._paragraph
