"""`morph-allen annotate`: streams files through a model."""

import argparse
import gc
import os
import sys
from contextlib import closing
from pathlib import Path

from morph_allen.annotating.destinations import Destination
from morph_allen.annotating.formats import INPUTS, OUTPUTS, format_of
from morph_allen.annotating.formats.interface import Options
from morph_allen.annotating.inputs import inputs_of
from morph_allen.annotating.pipeline import Pipeline
from morph_allen.annotating.progress import FileProgress
from morph_allen.archive import members
from morph_allen.commands.options import add_model, include_packages, positive
from morph_allen.errors import stop_cleanly_on_signals
from morph_allen.files.paths import STANDARD_STREAM
from morph_allen.loading import load


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE|FOLDER", help="standard input if none is named")
    add(
        "-o",
        "--out",
        default=STANDARD_STREAM,
        help="a file, or a folder for one output each; finished ones are skipped",
    )
    add(
        "--input",
        choices=INPUTS,
        help="by default, what the extension says, or conllu. lines is a sentence a line, and tokens is that with "
        "spaces between all tokens",
    )
    add("--output", choices=OUTPUTS, help="by default, what the extension of -o says, or conllu")
    add("--text-field", default="text", metavar="NAME", help="the column or field that holds a document's text")
    add("--keep-existing", action="store_true", help="fill only the gaps, and let a given bundle guide the lemma")
    add("--top", type=positive, default=1, metavar="N", help="give the N best analyses, with their confidences")
    add("--confidence", action="store_true", help="give the probability that lemma and bundle are both right")
    add("--force", action="store_true", help="in a folder, also replace files that are not our own earlier output")
    add("--threads", type=positive, metavar="N", help="cores to use; all by default")


def run(args: argparse.Namespace) -> None:
    stop_cleanly_on_signals()
    include_packages(args.include_package)
    analyzer = load(args.model, treebank=args.treebank, lexicon=args.lexicon, threads=args.threads, device=args.device)
    gc.freeze()  # The model lives as long as the command, so no collection need visit it.
    inputs = inputs_of(args.files, args.input, args.out)
    is_split = {args.input or format_of(own.path) for own in inputs} & {"text", "lines", "xml", "csv", "jsonl"}
    if is_split and not analyzer.splitter_files and analyzer.manifest.text_rules.has_multiword_tokens:
        print("Note: this model has no learned splitter, so multiword tokens stay whole.", file=sys.stderr)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    output = args.output or (own if (own := format_of(args.out)) in OUTPUTS else "conllu")
    options = Options(args.input, output, args.keep_existing, args.confidence, args.top, args.text_field)
    pipeline = Pipeline(analyzer, options, args.threads or cores)
    resources = [members.locate(args.model), *([Path(args.lexicon)] if args.lexicon else [])]
    with closing(pipeline), closing(FileProgress(len(inputs), args.out)) as progress:
        destination = Destination(pipeline, progress, args.out, resources, [args.treebank], args.force)
        destination.write(inputs, may_be_several=len(inputs) > 1 or any(map(os.path.isdir, args.files)))
