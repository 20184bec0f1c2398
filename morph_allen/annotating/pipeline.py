"""Annotates a file block by block, in order, on as many processes as are useful."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import TYPE_CHECKING, NamedTuple

from morph_allen.analysis.analyzer import Analyzer
from morph_allen.analysis.annotation import annotate, fill_columns
from morph_allen.annotating.output import FORMATS
from morph_allen.corpus import conllu, text, tokens
from morph_allen.corpus.sentence import Sentence
from morph_allen.errors import InputError
from morph_allen.files.reading import Block
from morph_allen.morphology.schemes import recognise
from morph_allen.network.onnx_network import OnnxNetwork

if TYPE_CHECKING:
    from morph_allen.annotating.workers import Workers

READERS = {"conllu": conllu.blocks, "text": text.blocks, "tokens": tokens.blocks}


@dataclass(frozen=True)
class Options:
    """All that decides the output, beside the model and the input."""

    input_format: str = "conllu"
    output_format: str = "conllu"
    keep_existing: bool = False
    confidence: bool = False
    top: int = 1


class Task(NamedTuple):
    """`document` is the name that the ids of new sentences start with."""

    block: Block
    document: str


class Annotated(NamedTuple):
    text: str
    words: int


class Pipeline:
    def __init__(self, analyzer: Analyzer, options: Options, processes: int = 1) -> None:
        self._analyzer, self.options = analyzer, options
        # Workers are forked, so that they share the model's memory. torch has its own threads, and must not be.
        can_fork = sys.platform == "linux" and isinstance(analyzer.network, OnnxNetwork)
        self._processes = processes if can_fork else 1
        self._workers: Workers | None = None

    def __call__(self, path: str, document: str) -> Iterator[Annotated]:
        try:
            for number, block in enumerate(READERS[self.options.input_format](path)):
                # The first block is often the only one, and it fills the caches that workers inherit.
                if self._processes > 1 and number and not block.before_pause:
                    yield from self._started_workers().submit(Task(block, document))
                else:
                    yield from self._drained()
                    yield self.annotate(Task(block, document))
            yield from self._drained()
        except BaseException:
            self.close()  # The workers' answers must not end up in the next file.
            raise

    def close(self) -> None:
        if self._workers:
            self._workers.close()

    def annotate(self, task: Task) -> Annotated:
        analyzer, options, sentences = self._analyzer, self.options, self._sentences(task)
        if options.keep_existing:
            recognise(sentences, task.block.path, expected=analyzer.scheme)
        confidence = options.confidence or options.top > 1
        if options.output_format == "conllu" and not confidence:
            fill_columns(analyzer, sentences, options.keep_existing)
            pieces = map(conllu.serialize, sentences)
        else:
            analyses = annotate(analyzer, sentences, options.keep_existing, options.top)
            pieces = map(FORMATS[options.output_format], sentences, analyses, repeat(confidence))
        return Annotated("".join(pieces), sum(len(sentence.words) for sentence in sentences))

    def _sentences(self, task: Task) -> list[Sentence]:
        block, document = task
        if self.options.input_format == "conllu":
            return conllu.parse(block)
        if self.options.input_format == "tokens":
            return tokens.parse(block, document)
        try:
            sentences = list(self._analyzer.splitter.split(block.text, block.offset, document))
        except InputError as error:
            raise block.error(block.line, error) from None
        if sentences and not block.offset:
            sentences[0].rows.insert(0, [f"# newdoc id = {document}"])
        return sentences

    def _drained(self) -> Iterator[Annotated]:
        return self._workers.drain() if self._workers else iter(())

    def _started_workers(self) -> "Workers":
        if self._workers is None:
            from morph_allen.annotating.workers import Workers  # One sentence should not wait for this import.

            self._workers = Workers(self.annotate, self._processes)
        return self._workers
