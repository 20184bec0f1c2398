"""Vertical files, as CWB, Sketch Engine and TreeTagger keep them: a token a line, among lines of markup."""

import html
import re
from collections.abc import Iterator

from morph_allen.analysis.word import Word
from morph_allen.annotating.formats.given_tokens import Run, sentences_in
from morph_allen.annotating.formats.interface import Options, Parsed, Part, Reader, lemma_pos_msd
from morph_allen.annotating.formats.markup import MarkupWriter
from morph_allen.files.reading import Block, read_blocks

_MARKUP = re.compile(r"\s*<(?:[!?].*|(?P<is_end>/)?(?P<name>[^\W\d][\w:.-]*)(?:\s[^\t]*)?/?)>\s*$")
_ID = re.compile(r"""\sid=(?:"([^"]*)"|'([^']*)')""")
_ENTITY = re.compile(r"&(?:lt|gt|amp|quot|apos|#[0-9]{2,6}|#x[0-9a-fA-F]{2,5});")
_DOCUMENTS = ("doc", "text")
_BOUNDARIES = frozenset(("s", "p", "div", "head", "title", "u", "item", "chapter", *_DOCUMENTS))
# Where a block may end, from the best place to the worst.
_BLOCK_ENDS = [
    re.compile(pattern, re.DOTALL)
    for pattern in (r".*\n[ \t]*</(?:s|p|doc|text)>[ \t]*\n", r".*\n[ \t]*\n", r".*\n[.!?。](?:\t[^\n]*)?\n", r".*\n")
]
_BLOCK_SIZE = 2**17


class VerticalReader(Reader):
    def parts(self, path: str) -> Iterator[Part]:
        return (Part(block, block.before_pause) for block in read_blocks(path, _last_boundary, _BLOCK_SIZE))

    def parse(self, content: Block, name: str) -> Parsed:
        lines = content.text.removesuffix("\n").split("\n") if content.text else []
        runs, token_lines = _runs(content, lines)

        def rewritten(tokens: Iterator[Word]) -> str:
            for position, token in zip(token_lines, tokens, strict=True):
                lines[position] += _columns(token, self._options)
            return "".join(f"{line}\n" for line in lines)

        return Parsed(sentences_in(runs, content.path, name, self._splitter()), rewritten)


class VerticalWriter(MarkupWriter):
    suffix = ".vrt"
    document_element, id_attribute = "text", "id"

    def _tokens(self, tokens: list[Word], spaces: list[bool]) -> str:
        return "<s>\n" + "".join(f"{_escaped(own.form)}{_columns(own, self._options)}\n" for own in tokens) + "</s>\n"


def _last_boundary(text: str) -> int:
    patterns = _BLOCK_ENDS if len(text) > 2 * _BLOCK_SIZE else _BLOCK_ENDS[: 1 if "<s" in text else 2]
    return next((found.end() for pattern in patterns if (found := pattern.match(text))), 0)


def _runs(block: Block, lines: list[str]) -> tuple[list[Run], list[int]]:
    """The runs of tokens, and the position of each token's line."""
    runs: list[Run] = []
    token_lines, run, document, is_in_sentence = [], None, None, False
    has_blank_lines = "\n\n" in block.text.strip() or (bool(block.offset) and block.text.endswith("\n\n"))
    for position, line in enumerate(lines):
        form = line.partition("\t")[0].strip()
        if form[:1] == "<" and (markup := _MARKUP.match(line)):
            if markup["name"] == "g" and run:
                run.glued.add(len(run.forms) - 1)
            elif markup["name"] in _BOUNDARIES:
                run, is_in_sentence = None, markup["name"] == "s" and not markup["is_end"]
                if markup["name"] in _DOCUMENTS and (found := _ID.search(line)):
                    document = " ".join(html.unescape(found[1] or found[2] or "").split())
        elif form:
            if run is None:
                runs.append(run := Run(block.line + position, is_in_sentence or has_blank_lines, [], set(), document))
                document = None
            run.forms.append(
                _ENTITY.sub(lambda found: html.unescape(found[0]) or found[0], form) if "&" in form else form
            )
            token_lines.append(position)
        elif line.strip():
            raise block.error(block.line + position, "the first column, which holds the token, is empty.")
        elif not is_in_sentence:
            run = None
    return runs, token_lines


def _columns(token: Word, options: Options) -> str:
    columns = "\t" + "\t".join(map(_escaped, lemma_pos_msd(token)))
    return f"{columns}\t{token.confidence:.4f}" if options.shows_confidence else columns


def _escaped(text: str) -> str:
    """Only what could be taken for markup is escaped, since not every tool reads entities."""
    return html.escape(text, quote=False) if text[:1] == "<" or ("&" in text and _ENTITY.search(text)) else text
