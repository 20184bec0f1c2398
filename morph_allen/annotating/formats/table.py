"""Aligned columns, for a terminal."""

import re
import unicodedata
from functools import lru_cache

from morph_allen.analysis.word import Word
from morph_allen.annotating.formats.interface import Writer
from morph_allen.corpus.sentence import BLANK, Sentence

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class TableWriter(Writer):
    suffix = ".txt"

    def sentence(self, sentence: Sentence, words: list[Word], name: str, fields: tuple[str, ...]) -> str:
        if not words:
            return ""
        has_parts_of_speech = any(option.upos or option.xpos for word in words for option in (word, *word.alternatives))
        rows = [
            [word.form if option is word else "", option.lemma]
            + [option.upos or option.xpos or BLANK] * has_parts_of_speech
            + [option.feats]
            + [f"{option.confidence:.2f}"] * self._options.shows_confidence
            for word in words
            for option in (word, *word.alternatives)
        ]
        columns = [_aligned(column) for column in zip(*rows, strict=True)]
        return "\n".join("  ".join(row).rstrip(" ") for row in zip(*columns, strict=True)) + "\n\n"


def _aligned(column: tuple[str, ...]) -> list[str]:
    # A control character in a form must not reach the terminal as one.
    cells = [cell if cell.isprintable() else _CONTROL.sub(lambda found: ascii(found[0])[1:-1], cell) for cell in column]
    widths = [len(cell) if cell.isascii() else _width(cell) for cell in cells]
    width = min(max(widths), 60)
    return [cell + " " * (width - own) for cell, own in zip(cells, widths, strict=True)]


@lru_cache(maxsize=2**14)
def _width(text: str) -> int:
    return sum(
        1 + (unicodedata.east_asian_width(c) in "WF") for c in text if unicodedata.category(c) not in ("Mn", "Cf")
    )
