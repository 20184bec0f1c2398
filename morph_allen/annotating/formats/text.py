"""Plain text: running, a sentence a line, or a sentence a line with spaces between its tokens."""

from collections.abc import Iterable, Iterator

from morph_allen.annotating.formats.interface import Parsed, Part, Reader
from morph_allen.corpus import tokens
from morph_allen.corpus.plain_text import MARKUP_TITLES, markup_in
from morph_allen.files.reading import Block, after_last_line, read_blocks, read_chunks
from morph_allen.splitting.passages import LONGEST_PASSAGE, Passage, passages
from morph_allen.splitting.sentences import expanded, sentences_of

# Several passages are analysed together, since each step of a search has a cost that its words share.
_PART_BYTES = 60_000


class TextReader(Reader):
    def parts(self, path: str) -> Iterator[Part]:
        chunks = _plain(read_chunks(path, LONGEST_PASSAGE, keep_line_ends=True))
        group, size = [], 0
        for passage in passages(chunks, self._splitter()):
            group.append(passage)
            size += len(passage.block.text.encode())
            if size >= _PART_BYTES or passage.block.before_pause:
                yield Part(group, passage.block.before_pause)
                group, size = [], 0
        if group:
            yield Part(group)

    def parse(self, content: list[Passage], name: str) -> Parsed:
        return Parsed([own for passage in content for own in sentences_of(passage, self._splitter(), name)])


class LinesReader(Reader):
    def parts(self, path: str) -> Iterator[Part]:
        blocks = _plain(read_blocks(path, after_last_line, 2**16, keep_line_ends=True))
        return (Part(block, block.before_pause) for block in blocks)

    def parse(self, content: Block, name: str) -> Parsed:
        return Parsed(sentences_of(Passage(content), self._splitter(), name, by_lines=True))


class TokensReader(Reader):
    def parts(self, path: str) -> Iterator[Part]:
        return (Part(block, block.before_pause) for block in _plain(tokens.blocks(path)))

    def parse(self, content: Block, name: str) -> Parsed:
        return Parsed(expanded(tokens.parse(content, name), self._splitter()))


def _plain(blocks: Iterable[Block]) -> Iterator[Block]:
    """Refuses a file whose markup would be analysed as words."""
    for block in blocks:
        if not block.offset and (name := markup_in(block.text)):
            raise block.error(1, f"this is {MARKUP_TITLES[name]}, not plain text. Use --input {name}.")
        yield block
