"""Annotates a file block by block, in order, on as many processes as are useful."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import TYPE_CHECKING, NamedTuple

from morph_allen.analysis.analyzer import Analyzer
from morph_allen.analysis.annotation import annotate, fill_columns
from morph_allen.annotating.output import FORMATS
from morph_allen.corpus import conllu, tokens
from morph_allen.corpus.sentence import Sentence
from morph_allen.files.reading import after_last_line, read_blocks, read_chunks
from morph_allen.morphology.schemes import recognise
from morph_allen.network.onnx_network import OnnxNetwork
from morph_allen.splitting.passages import LONGEST_PASSAGE, Passage, passages
from morph_allen.splitting.sentences import expanded, sentences_of

if TYPE_CHECKING:
    from morph_allen.annotating.workers import Workers

INPUTS = ("conllu", "text", "lines", "tokens")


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

    passage: Passage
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
            for number, passage in enumerate(self._passages(path)):
                # The first block is often the only one, and it fills the caches that workers inherit.
                if self._processes > 1 and number and not passage.block.before_pause:
                    yield from self._started_workers().submit(Task(passage, document))
                else:
                    yield from self._drained()
                    yield self.annotate(Task(passage, document))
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
            recognise(sentences, task.passage.block.path, expected=analyzer.scheme)
        confidence = options.confidence or options.top > 1
        if options.output_format == "conllu" and not confidence:
            fill_columns(analyzer, sentences, options.keep_existing)
            pieces = map(conllu.serialize, sentences)
        else:
            analyses = annotate(analyzer, sentences, options.keep_existing, options.top)
            pieces = map(FORMATS[options.output_format], sentences, analyses, repeat(confidence))
        return Annotated("".join(pieces), sum(len(sentence.words) for sentence in sentences))

    def _passages(self, path: str) -> Iterator[Passage]:
        kind = self.options.input_format
        if kind == "text":
            return passages(read_chunks(path, LONGEST_PASSAGE, keep_line_ends=True), self._analyzer.splitter)
        if kind == "lines":
            return map(Passage, read_blocks(path, after_last_line, 2**16, keep_line_ends=True))
        return map(Passage, conllu.blocks(path) if kind == "conllu" else tokens.blocks(path))

    def _sentences(self, task: Task) -> list[Sentence]:
        kind, (passage, document) = self.options.input_format, task
        if kind == "conllu":
            return conllu.parse(passage.block)
        if kind == "tokens":
            return expanded(tokens.parse(passage.block, document), self._analyzer.splitter)
        return sentences_of(passage, self._analyzer.splitter, document, by_lines=kind == "lines")

    def _drained(self) -> Iterator[Annotated]:
        return self._workers.drain() if self._workers else iter(())

    def _started_workers(self) -> "Workers":
        if self._workers is None:
            from morph_allen.annotating.workers import Workers  # One sentence should not wait for this import.

            self._workers = Workers(self.annotate, self._processes)
        return self._workers
