"""`morph-allen sweep`: trains and scores recipes x treebanks x seeds."""

import argparse
import os
import sys
from pathlib import Path

from morph_allen import recipes
from morph_allen.commands.options import add_include_package, positive
from morph_allen.errors import InputError
from morph_allen.experiments.runs import Experiment, find_treebanks, results_of
from morph_allen.experiments.table import results_table
from morph_allen.files.writing import writing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", metavar="FOLDER", help="holds NAME-*-train.conllu, with its dev and test files")
    add("-o", "--out", required=True, help="the folder for the runs and results.md; finished runs are skipped")
    add("--recipe", action="append", default=[], metavar="NAME|FILE", help="default, unless given")
    add("--treebank", action="append", default=[], metavar="NAME", help="all in FOLDER, unless given")
    add("--seeds", type=positive, default=1, metavar="N", help="run with the seeds 1 to N")
    add("--scheduler", metavar="ADDRESS", help="a Dask scheduler whose workers see the same files")
    add("--workers", type=positive, default=os.cpu_count(), metavar="N", help="runs at a time on this machine")
    add("--epochs", type=positive, metavar="N")
    add("--overrides", metavar="JSON")
    add_include_package(parser)


def run(args: argparse.Namespace) -> None:
    chosen = {Path(recipe).stem: _resolved(recipe) for recipe in args.recipe or ["default"]}
    if len(chosen) < len(set(args.recipe)):
        raise InputError("two of the recipes have the same name. Rename one of the files.")
    given = [
        ("--epochs", args.epochs),
        ("--overrides", args.overrides),
        *(("--include-package", p) for p in args.include_package),
    ]
    options = [f"{flag}={value}" for flag, value in given if value]
    experiments = [
        Experiment(
            recipe, treebank, seed, splits, str(Path(args.out, name, treebank, f"seed-{seed}").resolve()), options
        )
        for name, recipe in chosen.items()
        for treebank, splits in find_treebanks(args.folder, args.treebank).items()
        for seed in range(1, args.seeds + 1)
    ]
    results = results_of(experiments, args.scheduler, args.workers)
    table = results_table(results)
    with writing(Path(args.out, "results.md")) as file:
        file.write(table)
    sys.stdout.write(table)
    if failed := sum("error" in result for _, result in results):
        raise InputError(f"{failed} of {len(results)} runs failed. The same command tries them again.")


def _resolved(recipe: str) -> str:
    if recipe != recipes.PIPELINE:
        recipes.locate(recipe)
    return str(Path(recipe).resolve()) if Path(recipe).is_file() else recipe
