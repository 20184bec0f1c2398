"""`morph-allen sweep`: trains and scores recipes x treebanks x seeds."""

import argparse
import os
import sys
from itertools import product
from pathlib import Path

from morph_allen import recipes
from morph_allen.commands.options import add_device, add_include_package, positive
from morph_allen.errors import InputError
from morph_allen.experiments.runs import Experiment, find_treebanks, results_of
from morph_allen.experiments.table import results_table
from morph_allen.files.ledger import Ledger


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", metavar="FOLDER", help="holds NAME-*-train.conllu, with its dev and test files")
    add("-o", "--out", required=True, help="the folder for the runs and results.md; finished runs are skipped")
    add("--recipe", action="append", default=[], metavar="NAME|FILE", help="default, unless given")
    add("--treebank", action="append", default=[], metavar="NAME", help="all in FOLDER, unless given")
    add("--seeds", type=positive, default=1, metavar="N", help="run with the seeds 1 to N")
    add("--scheduler", metavar="ADDRESS", help="a Dask scheduler whose workers see the same files")
    add("--workers", type=positive, default=os.cpu_count(), metavar="N", help="runs at a time on this machine")
    add("--split", choices=("test", "dev"), default="test", help="what to score on; dev where there is no test file")
    add(
        "--with",
        action="append",
        default=[],
        dest="donors",
        metavar="[NAME=]DONOR",
        help="a donor, for all treebanks or one",
    )
    add("--embeddings", action="append", default=[], metavar="[NAME=]PATH", help="embeddings, for all treebanks or one")
    add("--transformer", metavar="NAME", help="a Hugging Face name or a folder")
    add("--epochs", type=positive, metavar="N")
    add("--overrides", default="", metavar="JSON")
    add("--force", action="store_true", help="also replace files that are not our own earlier results")
    add_device(parser)
    add_include_package(parser)


def run(args: argparse.Namespace) -> None:
    chosen = {Path(recipe).stem: _resolved(recipe) for recipe in args.recipe or ["default"]}
    if len(chosen) < len(set(args.recipe)):
        raise InputError("two of the recipes have the same name. Rename one of the files.")
    ledger, table_path = Ledger(args.out), Path(args.out, "results.md")
    if not args.force:
        ledger.refuse_foreign(table_path)
    experiments = _with_used_options(_experiments(args, chosen))
    results = results_of(experiments, args.scheduler, args.workers)
    table = results_table(results)
    with ledger.replacing(table_path) as partial:
        partial.write_text(table, "utf-8")
    ledger.tidy()
    sys.stdout.write(table)
    if failed := sum("error" in result for _, result in results):
        raise InputError(f"{failed} of {len(results)} runs failed. The same command tries them again.")


def _experiments(args: argparse.Namespace, chosen: dict[str, str]) -> list[Experiment]:
    shared = {
        name: getattr(args, name)
        for name in ("epochs", "overrides", "transformer", "device", "force", "include_package")
    }
    experiments = []
    for treebank, splits in find_treebanks(args.folder, args.treebank).items():
        splits = {split: path for split, path in splits.items() if split != "test" or args.split == "test"}
        donors = [path for path in _paths_for(treebank, args.donors) if not os.path.samefile(path, splits["train"])]
        options = shared | {"donors": donors, "embeddings": _paths_for(treebank, args.embeddings)}
        for (name, recipe), seed in product(chosen.items(), range(1, args.seeds + 1)):
            folder = Path(args.out, name, treebank, f"seed-{seed}").resolve()
            experiments.append(Experiment(recipe, treebank, seed, splits, str(folder), options))
    return experiments


def _paths_for(treebank: str, values: list[str]) -> list[str]:
    paths = []
    for value in values:
        name, _, path = ("", "", value) if os.path.exists(value) or "=" not in value else value.partition("=")
        if name in ("", treebank):
            paths.append(str(Path(path).resolve(strict=True)))
    return paths


def _with_used_options(experiments: list[Experiment]) -> list[Experiment]:
    """Variants differ in what they use, so each gets its own. An option that none uses is a mistake."""
    fields = {"--with": "donors", "--embeddings": "embeddings", "--transformer": "transformer"}
    trimmed = []
    for experiment in experiments:
        unused = {fields[option] for option in experiment.job().unused_options()}
        trimmed.append(experiment._replace(options={k: v for k, v in experiment.options.items() if k not in unused}))
    for option, name in fields.items():
        if any(own.options[name] for own in experiments) and not any(own.options.get(name) for own in trimmed):
            raise InputError(f"none of the recipes makes use of {option}.")
    return trimmed


def _resolved(recipe: str) -> str:
    recipes.locate(recipe)
    return str(Path(recipe).resolve()) if Path(recipe).is_file() else recipe
