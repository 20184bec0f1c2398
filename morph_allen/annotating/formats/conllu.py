"""CoNLL-U, in and out."""

import re
from collections.abc import Iterator
from functools import lru_cache

from morph_allen.analysis.word import Word
from morph_allen.annotating.formats.interface import Parsed, Part, Reader, Writer
from morph_allen.corpus import conllu
from morph_allen.corpus.sentence import BLANK, MISC, Sentence
from morph_allen.files.reading import Block

_OUR_KEYS = re.compile(r"(Confidence|Analysis[0-9]+)=")
_NOT_IN_MISC = re.compile(r"[%|=,\s]")


class ConlluReader(Reader):
    def parts(self, path: str) -> Iterator[Part]:
        return (Part(block, block.before_pause) for block in conllu.blocks(path))

    def parse(self, content: Block, name: str) -> Parsed:
        return Parsed(conllu.parse(content))


class ConlluWriter(Writer):
    suffix = ".conllu"

    def sentence(self, sentence: Sentence, words: list[Word], name: str, fields: tuple[str, ...]) -> str:
        if self._options.shows_confidence:
            for row, word in zip(sentence.words, words, strict=True):
                row[MISC] = _with_confidence(row[MISC], word)
        return conllu.serialize(sentence)


def _with_confidence(misc: str, word: Word) -> str:
    if "Confidence=" in misc or "Analysis" in misc:
        misc = "|".join(item for item in misc.split("|") if not _OUR_KEYS.match(item)) or BLANK
    ours = f"Confidence={word.confidence:.4f}"
    for rank, other in enumerate(word.alternatives, 2):
        lemma = other.lemma if other.lemma.isalpha() else _escaped(other.lemma)
        ours += f"|Analysis{rank}={lemma},{_escaped_tags(other.upos or other.xpos, other.feats)},{other.confidence:.4f}"
    return ours if misc == BLANK else f"{misc}|{ours}"


@lru_cache(maxsize=2**14)
def _escaped_tags(part_of_speech: str | None, feats: str) -> str:
    return ",".join(map(_escaped, filter(None, [part_of_speech, feats])))


def _escaped(text: str) -> str:
    return _NOT_IN_MISC.sub(lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()), text)
