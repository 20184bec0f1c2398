"""XML and TEI. The `<w>` elements are the words; a file without any has its text split, and gains them."""

import os
import re
import shutil
import tempfile
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO
from xml.sax.saxutils import escape

from morph_allen.analysis.word import Word
from morph_allen.annotating.formats.given_tokens import Run, sentences_in
from morph_allen.annotating.formats.interface import Options, Parsed, Part, Reader, lemma_pos_msd
from morph_allen.annotating.formats.markup import MarkupWriter, attributes, escaped
from morph_allen.annotating.formats.xml_structure import Section, Structure, has_words
from morph_allen.files.paths import STANDARD_STREAM, shown_name
from morph_allen.files.reading import Block, open_binary
from morph_allen.files.xml_events import Event, Tag, Verbatim, events_in
from morph_allen.splitting.sentences import sentences_of_each

# Stands for a break that does not end a word, until the white space around it is gone.
_NO_BREAK = "\0"
_AROUND_NO_BREAK = re.compile(rf"\s*{_NO_BREAK}\s*")
_AFTER_HYPHEN = re.compile(r"(?<=\w[-‐\xad]) ?\x01 ?")
_BREAK = "\x01"


class XmlReader(Reader):
    def parts(self, path: str) -> Iterator[Part]:
        name = shown_name(path)
        with _rereadable(path) as file:
            is_tokenised = has_words(events_in(file, name))
            file.seek(0)
            yield from map(Part, Structure(name, is_tokenised).sections(events_in(file, name)))

    def parse(self, content: Section, name: str) -> Parsed:
        return self._given_words(content, name) if content.has_words else self._running_text(content, name)

    def _given_words(self, section: Section, name: str) -> Parsed:
        events, runs, starts = section.events, [], []
        for paragraph in section.paragraphs:
            run = Run(paragraph.line, paragraph.is_sentence, [], set())
            for start, end in paragraph.words:
                own = paragraph.texts[bisect_left(paragraph.texts, start) : bisect_left(paragraph.texts, end)]
                if form := " ".join(_text(events, own, in_word=True).split()):
                    run.forms.append(form)
                    starts.append(start)
            runs += [run] * bool(run.forms)

        def rewritten(tokens: Iterator[Word]) -> str:
            for start, token in zip(starts, tokens, strict=True):
                tag = events[start]
                assert isinstance(tag, Tag) and tag.attributes is not None
                kept = tag.attributes if self._options.keep_existing else {}
                events[start] = tag._replace(attributes=tag.attributes | _analysis(token, self._options) | kept)
            return _serialized(events)

        return Parsed(sentences_in(runs, section.path, name, self._splitter()), rewritten)

    def _running_text(self, section: Section, name: str) -> Parsed:
        events, paragraphs = section.events, section.paragraphs
        blocks = [Block(section.path, own.line, 0, _text(events, own.texts)) for own in paragraphs]
        names = [f"{name}:{own.line}.{number}" for number, own in enumerate(paragraphs, 1)]
        found = sentences_of_each(blocks, names, self._splitter(), [own.is_sentence for own in paragraphs])
        for own in filter(None, found):
            del own[0].rows[0]  # A paragraph is no new document.

        def rewritten(tokens: Iterator[Word]) -> str:
            for paragraph in paragraphs:
                _wrap_words(events, paragraph.texts, tokens, self._options)
            return _serialized(events)

        return Parsed([sentence for own in found for sentence in own], rewritten)


class XmlWriter(MarkupWriter):
    suffix = ".xml"
    document_element, id_attribute = "div", "n"
    closing = "</text>\n"

    def opening(self, fields: tuple[str, ...]) -> str:
        return '<?xml version="1.0" encoding="UTF-8"?>\n<text>\n'

    def _tokens(self, tokens: list[Word], spaces: list[bool]) -> str:
        elements = (
            f"<w{attributes(_analysis(token, self._options))}>{escaped(token.form)}</w>{' ' * space}"
            for token, space in zip(tokens, spaces, strict=True)
        )
        return f"<s>{''.join(elements).rstrip(' ')}</s>\n"


@contextmanager
def _rereadable(path: str) -> Iterator[IO[bytes]]:
    """Whether a file marks its words shows only as it is read, so it is read twice."""
    with open_binary(path) as file, ExitStack() as stack:
        if path != STANDARD_STREAM and os.path.isfile(path):
            yield file
        else:
            shutil.copyfileobj(file, copy := stack.enter_context(tempfile.TemporaryFile()))
            copy.seek(0)
            yield copy


def _text(events: list[Event], positions: list[int], in_word: bool = False) -> str:
    """The text as a reader sees it. The file's own line breaks and indents mean nothing."""
    if len(positions) == 1 and isinstance(only := events[positions[0]], str):
        return " ".join(only.split())
    parts = []
    for event in map(events.__getitem__, positions):
        if isinstance(event, Tag):
            parts.append(_NO_BREAK if in_word or (event.attributes or {}).get("break") == "no" else _BREAK)
        else:
            parts.append(str(event))
    text = " ".join(_AROUND_NO_BREAK.sub("", "".join(parts)).split())
    return re.sub(f"[ {_BREAK}]+", " ", _AFTER_HYPHEN.sub("\n", text)).strip()


def _analysis(token: Word, options: Options) -> dict[str, str]:
    values = dict(zip(("lemma", "pos", "msd"), lemma_pos_msd(token), strict=True))
    return values | {"cert": f"{token.confidence:.4f}"} if options.shows_confidence else values


def _wrap_words(events: list[Event], positions: list[int], tokens: Iterator[Word], options: Options) -> None:
    """Puts `<w>` around each token of a paragraph. One that a tag cuts has an element for each part, as in TEI."""
    missing, values = 0, {}
    for position in positions:
        if not isinstance(text := events[position], str):
            continue
        written, end = [], 0
        visible = [at for at, character in enumerate(text) if not character.isspace()]
        taken = 0
        while taken < len(visible):
            is_first = not missing
            if is_first:
                token = next(tokens)
                missing, values = len("".join(token.form.split())), _analysis(token, options)
            count = min(missing, len(visible) - taken)
            start, last = visible[taken], visible[taken + count - 1] + 1
            missing, taken = missing - count, taken + count
            part = {"part": "I" if is_first else "M" if missing else "F"} if missing or not is_first else {}
            own = attributes((values if is_first else {}) | part)
            written.append(f"{text[end:start]}<w{own}>{escape(text[start:last])}</w>")
            end = last
        events[position] = Verbatim("".join(written) + text[end:])


def _serialized(events: list[Event]) -> str:
    written: list[str] = []
    is_after_start = False
    for event in events:
        if isinstance(event, str):
            written.append(escape(event, {"\r": "&#13;"}))
        elif isinstance(event, Verbatim):
            written.append(event.markup)
        elif event.attributes is not None:
            written.append(f"<{event.name}{attributes(event.attributes)}>")
        elif is_after_start:
            written[-1] = f"{written[-1][:-1]}/>"
        else:
            written.append(f"</{event.name}>")
        is_after_start = isinstance(event, Tag) and event.attributes is not None
    return "".join(written)
