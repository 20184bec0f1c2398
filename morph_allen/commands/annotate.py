"""`morph-allen annotate`: streams files through a model."""

import argparse
import os
import signal
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from morph_allen.annotating.output import FORMATS
from morph_allen.annotating.pipeline import READERS, Pipeline
from morph_allen.commands.options import add_model, import_spacy_alone, include_packages, positive
from morph_allen.corpus import files
from morph_allen.corpus.files import STANDARD_STREAM
from morph_allen.errors import InputError, describe
from morph_allen.loading import load

_SUFFIXES = {"conllu": ".conllu", "jsonl": ".jsonl", "table": ".txt"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="standard input if none is named")
    add(
        "-o",
        "--out",
        default=STANDARD_STREAM,
        help="a file, or a folder for one output each; finished ones are skipped",
    )
    add("--input", choices=READERS, default="conllu", help="tokens is a sentence a line, words between spaces")
    add("--output", choices=FORMATS, default="conllu")
    add("--keep-existing", action="store_true", help="fill only the gaps, and let a given bundle guide the lemma")
    add("--top", type=positive, default=1, metavar="N", help="give the N best analyses, with their confidences")
    add("--confidence", action="store_true", help="give the probability that lemma and bundle are both right")
    add("--threads", type=positive, metavar="N", help="cores to use; all by default")


def run(args: argparse.Namespace) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    include_packages(args.include_package)
    analyzer = load(args.model, treebank=args.treebank, lexicon=args.lexicon, threads=args.threads)
    if args.input == "text":
        import_spacy_alone()
        if analyzer.manifest.text_rules.has_multiword_tokens:
            print(
                "Note: this treebank splits some tokens into several words. In raw text they stay whole.",
                file=sys.stderr,
            )
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    pipeline = Pipeline(
        analyzer, args.input, args.output, args.keep_existing, args.confidence, args.top, args.threads or cores
    )
    sources = args.files or [STANDARD_STREAM]
    with closing(pipeline), closing(_Progress(len(sources), args.out)) as progress:
        if _is_folder(args.out, sources):
            failed = _write_each(pipeline, _targets(sources, args.out, _SUFFIXES[args.output]), progress)
        else:
            failed = _write_together(pipeline, sources, args.out, progress)
    if failed:
        raise InputError(f"{failed} of {len(sources)} files could not be annotated.")


class _Progress:
    """A bar on a terminal's standard error, unless the output is going to the same screen."""

    def __init__(self, num_files: int, out: str) -> None:
        self._num_files, self._files_done = num_files, 0
        self._bar: Any = None
        if sys.stderr.isatty() and not (out == STANDARD_STREAM and sys.stdout.isatty()):
            from tqdm import tqdm

            tqdm.monitor_interval = 0  # Its thread must not be running when the workers are forked.
            self._bar = tqdm(unit=" words", unit_scale=True, delay=1)

    def texts(self, pieces: Iterator[tuple[str, int]]) -> Iterator[str]:
        self._files_done += 1
        for text, words in pieces:
            yield text
            if self._bar is not None:
                self._bar.set_description(f"file {self._files_done} of {self._num_files}", refresh=False)
                self._bar.update(words)

    def skip(self) -> None:
        self._files_done += 1

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def _is_folder(out: str, sources: list[str]) -> bool:
    several_into_bare_name = len(sources) > 1 and not Path(out).suffix and not Path(out).exists()
    return out != STANDARD_STREAM and (Path(out).is_dir() or out.endswith(("/", os.sep)) or several_into_bare_name)


def _targets(sources: list[str], folder: str, suffix: str) -> dict[str, Path]:
    targets = {s: Path(folder, ("stdin" if s == STANDARD_STREAM else files.stem(s)) + suffix) for s in sources}
    counts, inputs = Counter(targets.values()), {Path(source).resolve() for source in sources}
    for source, target in targets.items():
        if counts[target] > 1:
            raise InputError(
                f"{source}: another input would be written to {target} too. Rename one, or run them apart."
            )
        if target.resolve() in inputs:
            raise InputError(f"{source}: its output, {target}, is one of the inputs. Choose another folder.")
    return targets


def _write_each(pipeline: Pipeline, targets: dict[str, Path], progress: _Progress) -> int:
    failed = skipped = 0
    for source, target in targets.items():
        try:
            if source != STANDARD_STREAM and target.is_file() and target.stat().st_mtime >= os.stat(source).st_mtime:
                skipped += 1
                progress.skip()
                continue
            with files.writing(target) as file:
                file.writelines(progress.texts(pipeline(source)))
        except (InputError, OSError) as error:
            failed += _report(error, len(targets))
    if skipped:
        print(f"Skipped {skipped} of {len(targets)} files, whose output was already finished.", file=sys.stderr)
    return failed


def _write_together(pipeline: Pipeline, sources: list[str], out: str, progress: _Progress) -> int:
    """An output file is written only if every input is good, since it would otherwise look complete."""
    failed = 0
    with files.writing(out) as file:
        for source in sources:
            try:
                file.writelines(progress.texts(pipeline(source)))
            except (InputError, FileNotFoundError, IsADirectoryError, PermissionError) as error:
                failed += _report(error, len(sources))
        if failed and out != STANDARD_STREAM:
            raise InputError(f"{out} was not written. With -o FOLDER/, each good file gets its own output.")
    return failed


def _report(error: Exception, num_files: int) -> int:
    if num_files == 1:
        raise error
    print(describe(error), file=sys.stderr)
    return 1
