"""`morph-allen check`: lists the words whose annotation is most likely wrong."""

import argparse
import csv

from morph_allen.commands.options import add_device, positive
from morph_allen.errors import stop_cleanly_on_signals
from morph_allen.experiments.checking import Doubt, doubts_in
from morph_allen.files.paths import STANDARD_STREAM
from morph_allen.files.spreadsheet import inert
from morph_allen.files.writing import refuse_inputs, writing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("treebank", metavar="TREEBANK", help="CoNLL-U, or a table of form, lemma and tag")
    add("-o", "--out", default=STANDARD_STREAM, metavar="TSV")
    add("--recipe", default="default", metavar="NAME|FILE")
    add("--epochs", type=positive, metavar="N")
    add("--seed", type=int, metavar="N")
    add_device(parser)


def run(args: argparse.Namespace) -> None:
    stop_cleanly_on_signals()
    refuse_inputs([args.out], [args.treebank])
    with writing(args.out) as file:
        doubts = doubts_in(args.treebank, recipe=args.recipe, epochs=args.epochs, seed=args.seed, device=args.device)
        rows = ([line, f"{score:.1f}", *map(inert, cells)] for line, score, *cells in doubts)
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows([Doubt._fields, *rows])
