"""Annotates files part by part, in order, on as many processes as are useful."""

import sys
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, NamedTuple

from morph_allen.analysis.analyzer import Analyzer
from morph_allen.analysis.annotation import annotate, by_token, fill_columns
from morph_allen.annotating.formats import format_of, reader_named, writer_named
from morph_allen.annotating.formats.interface import Annotated, Options, Part, Reader, Source
from morph_allen.corpus import conllu
from morph_allen.files.paths import shown_name
from morph_allen.morphology.schemes import recognise
from morph_allen.network.onnx_network import OnnxNetwork

if TYPE_CHECKING:
    from morph_allen.annotating.workers import Workers

# Written in their own format, these keep all that they came with.
_REWRITTEN = ("vertical", "xml")


class Task(NamedTuple):
    """`fields` are the documents' fields for which the output has columns."""

    content: Any
    source: Source
    fields: tuple[str, ...]


class Pipeline:
    def __init__(self, analyzer: Analyzer, options: Options, processes: int = 1) -> None:
        self._analyzer, self.options = analyzer, options
        self.writer = writer_named(options.output_format, options)
        # Workers are forked, so that they share the model's memory. torch has its own threads, and must not be.
        can_fork = sys.platform == "linux" and isinstance(analyzer.network, OnnxNetwork)
        self._processes = processes if can_fork else 1
        self._workers: Workers | None = None

    def format_of(self, source: Source) -> str:
        return self.options.input_format or format_of(source.path) or "conllu"

    def is_rewritten(self, source: Source) -> bool:
        return self.options.output_format in _REWRITTEN and self.format_of(source) == self.options.output_format

    def keeps_all(self, source: Source) -> bool:
        """Whether the output holds all that the input did, and so may take its place."""
        return self.is_rewritten(source) or self.format_of(source) == self.options.output_format == "conllu"

    def parts(self, source: Source) -> Iterator[Part]:
        return self._reader(source).parts(source.path)

    def __call__(self, parts: Iterable[Part], source: Source, fields: tuple[str, ...]) -> Iterable[Annotated]:
        pieces = self._annotated(parts, source, fields)
        return pieces if self.is_rewritten(source) else self.writer.around_input(pieces, source.name)

    def close(self) -> None:
        if self._workers:
            self._workers.close()

    def annotate(self, task: Task) -> Annotated:
        analyzer, options, source = self._analyzer, self.options, task.source
        sentences, rewritten = self._reader(source).parse(task.content, source.name)
        count = sum(len(sentence.words) for sentence in sentences)
        if options.keep_existing:
            recognise(sentences, shown_name(source.path), expected=analyzer.scheme)
        if options.output_format == "conllu" and not options.shows_confidence:
            fill_columns(analyzer, sentences, options.keep_existing)
            return Annotated("".join(map(conllu.serialize, sentences)), count)
        analyses = annotate(analyzer, sentences, options.keep_existing, options.top)
        if rewritten and self.is_rewritten(source):
            return Annotated(rewritten(chain.from_iterable(map(by_token, sentences, analyses))), count)
        pairs = zip(sentences, analyses, strict=True)
        return Annotated(
            "".join(self.writer.sentence(own, words, source.name, task.fields) for own, words in pairs), count
        )

    def _annotated(self, parts: Iterable[Part], source: Source, fields: tuple[str, ...]) -> Iterator[Annotated]:
        try:
            for number, part in enumerate(parts):
                task = Task(part.content, source, fields)
                # The first part is often the only one, and it fills the caches that workers inherit.
                if self._processes > 1 and number and not part.before_pause:
                    yield from self._started_workers().submit(task)
                else:
                    yield from self._drained()
                    yield self.annotate(task)
            yield from self._drained()
        except BaseException:
            self.close()  # The workers' answers must not end up in the next file.
            raise

    def _reader(self, source: Source) -> Reader:
        return reader_named(self.format_of(source), lambda: self._analyzer.splitter, self.options)

    def _drained(self) -> Iterator[Annotated]:
        return self._workers.drain() if self._workers else iter(())

    def _started_workers(self) -> "Workers":
        if self._workers is None:
            from morph_allen.annotating.workers import Workers  # One sentence should not wait for this import.

            self._workers = Workers(self.annotate, self._processes)
        return self._workers


class Output:
    """One output, which may hold several inputs. Its opening waits for the first, whose fields it may name."""

    def __init__(self, pipeline: Pipeline, is_file: bool) -> None:
        self._pipeline, self._writer = pipeline, pipeline.writer
        self._signature = self._writer.signature * is_file
        self._fields: tuple[str, ...] | None = None
        self.closing = ""

    def of(self, source: Source) -> Iterator[Annotated]:
        parts = self._pipeline.parts(source)
        first = list(islice(parts, 1))
        if self._fields is None:
            self._fields = first[0].fields if first else ()
            if not self._pipeline.is_rewritten(source):
                self.closing = self._writer.closing
                yield Annotated(self._signature + self._writer.opening(self._fields))
        yield from self._pipeline(chain(first, parts), source, self._fields)
