"""What every format implements."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from morph_allen.analysis.word import Word
from morph_allen.corpus.sentence import BLANK, Sentence
from morph_allen.morphology.schemes import UNIMORPH_PARTS_OF_SPEECH
from morph_allen.splitting.splitter import Splitter


@dataclass(frozen=True)
class Options:
    """All that decides the output, beside the model and the input. Without `input_format`, the extension decides."""

    input_format: str | None = None
    output_format: str = "conllu"
    keep_existing: bool = False
    confidence: bool = False
    top: int = 1
    text_field: str = "text"

    @property
    def shows_confidence(self) -> bool:
        return self.confidence or self.top > 1


class Part(NamedTuple):
    """A bounded part of a file, which any process can parse without the rest.

    `content` is the reader's own affair. `fields` names those that its documents carry. `before_pause` says that
    the input has fallen silent, so that whoever sent it may be waiting.
    """

    content: Any
    before_pause: bool = False
    fields: tuple[str, ...] = ()


class Parsed(NamedTuple):
    """`rewritten` gives the part again in its own format, markup and all, from an analysis of each token."""

    sentences: list[Sentence]
    rewritten: Callable[[Iterator[Word]], str] | None = None


class Annotated(NamedTuple):
    text: str
    words: int = 0


class Source(NamedTuple):
    """An input file. `name` is what the ids of its new sentences start with."""

    path: str
    name: str


class Reader(ABC):
    """`splitter` is a function, since CoNLL-U should not wait for one to be opened."""

    def __init__(self, splitter: Callable[[], Splitter], options: Options) -> None:
        self._splitter, self._options = splitter, options

    @abstractmethod
    def parts(self, path: str) -> Iterator[Part]: ...

    @abstractmethod
    def parse(self, content: Any, name: str) -> Parsed: ...


class Writer(ABC):
    """An output is its `opening`, each input's sentences as `around_input` frames them, and its `closing`."""

    suffix: str
    closing = ""
    # What a file of this format starts with, so that other programs know its encoding.
    signature = ""

    def __init__(self, options: Options) -> None:
        self._options = options

    def opening(self, fields: tuple[str, ...]) -> str:
        return ""

    def around_input(self, pieces: Iterable[Annotated], name: str) -> Iterable[Annotated]:
        return pieces

    @abstractmethod
    def sentence(self, sentence: Sentence, words: list[Word], name: str, fields: tuple[str, ...]) -> str:
        """`name` is the input's, and `fields` are those that `opening` was given."""


def lemma_pos_msd(word: Word) -> tuple[str, str, str]:
    """An analysis in the three values that corpus tools index."""
    parts_of_speech = (feature for feature in word.features if feature in UNIMORPH_PARTS_OF_SPEECH)
    pos = word.upos or word.xpos or next(parts_of_speech, BLANK)
    return word.lemma, pos, word.xpos if word.upos and word.xpos and not word.features else word.feats
