"""`morph-allen annotate`: streams files through a model."""

import argparse
import os
import sys
from contextlib import closing
from pathlib import Path

from morph_allen.annotating.destinations import Destination
from morph_allen.annotating.output import FORMATS
from morph_allen.annotating.pipeline import INPUTS, Options, Pipeline
from morph_allen.annotating.progress import FileProgress
from morph_allen.archive import members
from morph_allen.commands.options import add_model, include_packages, positive
from morph_allen.errors import stop_cleanly_on_signals
from morph_allen.files.paths import STANDARD_STREAM
from morph_allen.loading import load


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
    add(
        "--input",
        choices=INPUTS,
        default="conllu",
        help="lines is a sentence a line; tokens is that with spaces between all tokens",
    )
    add("--output", choices=FORMATS, default="conllu")
    add("--keep-existing", action="store_true", help="fill only the gaps, and let a given bundle guide the lemma")
    add("--top", type=positive, default=1, metavar="N", help="give the N best analyses, with their confidences")
    add("--confidence", action="store_true", help="give the probability that lemma and bundle are both right")
    add("--force", action="store_true", help="in a folder, also replace files that are not our own earlier output")
    add("--threads", type=positive, metavar="N", help="cores to use; all by default")


def run(args: argparse.Namespace) -> None:
    stop_cleanly_on_signals()
    include_packages(args.include_package)
    analyzer = load(args.model, treebank=args.treebank, lexicon=args.lexicon, threads=args.threads, device=args.device)
    if (
        args.input in ("text", "lines")
        and not analyzer.splitter_files
        and analyzer.manifest.text_rules.has_multiword_tokens
    ):
        print("Note: this model has no learned splitter, so multiword tokens stay whole.", file=sys.stderr)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    options = Options(args.input, args.output, args.keep_existing, args.confidence, args.top)
    pipeline = Pipeline(analyzer, options, args.threads or cores)
    sources = args.files or [STANDARD_STREAM]
    resources = [members.locate(args.model), *([Path(args.lexicon)] if args.lexicon else [])]
    with closing(pipeline), closing(FileProgress(len(sources), args.out)) as progress:
        Destination(pipeline, progress, args.out, resources, [args.treebank], args.force).write(sources)
