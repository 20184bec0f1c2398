"""The output formats: CoNLL-U, JSON lines and a table."""

import json
import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

from morph_allen.analysis.requests import sentence_json
from morph_allen.analysis.word import Word
from morph_allen.corpus import conllu
from morph_allen.corpus.sentence import BLANK, MISC, Sentence
from morph_allen.splitting.sentences import offsets_of

_OUR_KEYS = re.compile(r"(Confidence|Analysis[0-9]+)=")
_NOT_IN_MISC = re.compile(r"[%|=,\s]")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def as_conllu(sentence: Sentence, words: list[Word], confidence: bool) -> str:
    if confidence:
        for row, word in zip(sentence.words, words, strict=True):
            items = [] if row[MISC] == BLANK else [item for item in row[MISC].split("|") if not _OUR_KEYS.match(item)]
            items.append(f"Confidence={word.confidence:.4f}")
            for rank, other in enumerate(word.alternatives, 2):
                parts = [other.lemma, *filter(None, [other.upos or other.xpos]), other.feats]
                items.append(f"Analysis{rank}={','.join(map(_escaped, parts))},{other.confidence:.4f}")
            row[MISC] = "|".join(items)
    return conllu.serialize(sentence)


def as_jsonl(sentence: Sentence, words: list[Word], confidence: bool) -> str:
    if not words:
        return ""
    described = sentence_json(words)
    if any("TokenRange=" in row[-1] for row in sentence.rows):
        for word, offsets in zip(described["words"], offsets_of(sentence), strict=True):
            if offsets:
                word["start"], word["end"] = offsets
    return json.dumps(described, ensure_ascii=False) + "\n"


def as_table(sentence: Sentence, words: list[Word], confidence: bool) -> str:
    if not words:
        return ""
    has_parts_of_speech = any(option.upos or option.xpos for word in words for option in (word, *word.alternatives))
    rows = [
        [word.form if option is word else "", option.lemma]
        + [option.upos or option.xpos or BLANK] * has_parts_of_speech
        + [option.feats]
        + [f"{option.confidence:.2f}"] * confidence
        for word in words
        for option in (word, *word.alternatives)
    ]
    columns = [_aligned(column) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(row).rstrip(" ") for row in zip(*columns, strict=True)) + "\n\n"


FORMATS: dict[str, Callable[[Sentence, list[Word], bool], str]] = {
    "conllu": as_conllu,
    "jsonl": as_jsonl,
    "table": as_table,
}


def _escaped(text: str) -> str:
    return _NOT_IN_MISC.sub(lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()), text)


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
