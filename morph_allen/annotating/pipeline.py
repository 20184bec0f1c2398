"""Annotates a file block by block, in order, on as many processes as are useful."""

import os
import re
import signal
import sys
import threading
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice, repeat
from typing import Any

from morph_allen.analysis.analyzer import Analyzer
from morph_allen.analysis.annotation import annotate, fill_columns
from morph_allen.annotating.output import FORMATS
from morph_allen.corpus import conllu, files, text, tokens
from morph_allen.corpus.files import Block
from morph_allen.corpus.sentence import Sentence
from morph_allen.errors import InputError
from morph_allen.morphology.schemes import recognise
from morph_allen.network.onnx_network import OnnxNetwork

READERS = {"conllu": conllu.blocks, "text": text.blocks, "tokens": tokens.blocks}


@dataclass
class Pipeline:
    analyzer: Analyzer
    input_format: str = "conllu"
    output_format: str = "conllu"
    keep_existing: bool = False
    confidence: bool = False
    top: int = 1
    processes: int = 1
    _pool: Any = field(default=None, init=False)

    def __call__(self, path: str) -> Iterator[tuple[str, int]]:
        """Yields the output in pieces, each with the number of words in it."""
        blocks = READERS[self.input_format](path)
        first = list(islice(blocks, 2))
        # Workers are forked, so that they share the model's memory. torch has its own threads, and must not be.
        can_fork = sys.platform == "linux" and isinstance(self.analyzer.network, OnnxNetwork)
        if self.processes == 1 or len(first) < 2 or not can_fork:
            yield from map(self.annotate_block, chain(first, blocks))
            return
        waiting: deque[Any] = deque()
        for block in chain(first, blocks):
            waiting.append(self._workers().submit(_annotate_in_worker, block))
            if len(waiting) > 2 * self.processes:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def annotate_block(self, block: Block) -> tuple[str, int]:
        sentences = self._sentences(block)
        if self.keep_existing:
            recognise(sentences, block.path, expected=self.analyzer.scheme)
        confidence = self.confidence or self.top > 1
        if self.output_format == "conllu" and not confidence:
            fill_columns(self.analyzer, sentences, self.keep_existing)
            pieces = map(conllu.serialize, sentences)
        else:
            analyses = annotate(self.analyzer, sentences, self.keep_existing, self.top)
            pieces = map(FORMATS[self.output_format], sentences, analyses, repeat(confidence))
        return "".join(pieces), sum(len(sentence.words) for sentence in sentences)

    def _sentences(self, block: Block) -> list[Sentence]:
        if self.input_format == "conllu":
            return conllu.parse(block)
        if self.input_format == "tokens":
            return tokens.parse(block)
        name = re.sub(r"[\s/<>]", "", files.stem(block.path))
        try:
            sentences = list(self.analyzer.splitter.split(block.text, block.offset, name))
        except InputError as error:
            raise block.error(block.line, error) from None
        if sentences and not block.offset:
            sentences[0].rows.insert(0, [f"# newdoc id = {name}"])
        return sentences

    def _workers(self) -> Any:
        if self._pool is None:
            # Imported here, because one sentence should not wait for them.
            import multiprocessing
            from concurrent.futures import ProcessPoolExecutor

            if self.input_format == "text":
                _ = self.analyzer.splitter
            context = multiprocessing.get_context("fork")
            self._pool = ProcessPoolExecutor(self.processes, context, _start_worker, (self,))
        return self._pool


_worker_pipeline: Pipeline


def _start_worker(pipeline: Pipeline) -> None:
    global _worker_pipeline
    _worker_pipeline = pipeline
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _annotate_in_worker(block: Block) -> tuple[str, int]:
    return _worker_pipeline.annotate_block(block)
