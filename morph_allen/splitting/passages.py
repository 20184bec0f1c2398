"""Cuts a stream of text into passages, each of which is split by itself.

Where a passage ends depends on the text alone, so the result is the same whatever chunks the text came in.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import regex

from morph_allen.files.reading import Block
from morph_allen.splitting.layout import LINE_BREAK
from morph_allen.splitting.splitter import Splitter

LONGEST_PASSAGE = 2**15
# The end of a longer paragraph's passage is looked for in so many characters, but not in the last few of them.
_SEARCHED, _MARGIN = 2000, 300
_BLANK = rf"[^\S\r\n]*+(?:{LINE_BREAK.pattern})"
_UP_TO_LAST_PARAGRAPH_END = re.compile(rf".*\S{_BLANK}{_BLANK}", re.DOTALL)


class Passage(NamedTuple):
    block: Block
    starts_document: bool = False
    starts_paragraph: bool = False


def passages(chunks: Iterable[Block], splitter: Splitter) -> Iterator[Passage]:
    starts_document = starts_paragraph = True
    for block in _blocks(chunks, splitter):
        starts_paragraph = starts_paragraph or bool(re.match(_BLANK, block.text))
        yield Passage(block, starts_document, starts_paragraph)
        if block.text.strip():
            starts_document, starts_paragraph = False, _last_paragraph_end(block.text) == len(block.text)


def _blocks(chunks: Iterable[Block], splitter: Splitter) -> Iterator[Block]:
    rest = None
    for chunk in chunks:
        rest = rest._replace(text=rest.text + chunk.text) if rest else chunk._replace(before_pause=False)
        while len(rest.text) > LONGEST_PASSAGE:
            head = rest.text[:LONGEST_PASSAGE].removesuffix("\r")
            block, rest = rest.cut_at(_last_paragraph_end(head) or _late_sentence_start(head, splitter))
            yield block
        if chunk.before_pause:
            is_finished = _is_finished_line(rest.text, splitter)
            block, rest = rest.cut_at(len(rest.text) if is_finished else _last_paragraph_end(rest.text))
            yield block._replace(before_pause=True)
    if rest and rest.text:
        yield rest


def _last_paragraph_end(text: str) -> int:
    match = _UP_TO_LAST_PARAGRAPH_END.match(text)
    return match.end() if match else 0


def _late_sentence_start(text: str, splitter: Splitter) -> int:
    """The last start of a sentence that the text's end cannot have affected, or failing that, of a token."""
    offset = len(text) - _SEARCHED
    if (tokens := splitter.split(text[offset:])) is None:
        return len(text)
    is_inside = (tokens.starts[1:] > _MARGIN) & (tokens.starts[1:] < _SEARCHED - _MARGIN)
    for starts in (
        tokens.starts[1:][is_inside & tokens.ends_sentence[:-1]],
        tokens.starts[1:][is_inside],
        tokens.starts[1:],
    ):
        if len(starts):
            return offset + int(starts[-1])
    return offset + [cluster.start() for cluster in regex.finditer(r"\X", text[offset:])][-1]


def _is_finished_line(text: str, splitter: Splitter) -> bool:
    """Whether someone has typed whole sentences, and is waiting. The test is whether a new one could start here."""
    if not text.endswith("\n") or not (line := text.strip().rpartition("\n")[2]):
        return False
    tokens = splitter.split(f"{line} {line[0].upper()}{line[1:]}")
    return tokens is not None and bool(tokens.ends_sentence[tokens.ends == len(line)].any())
