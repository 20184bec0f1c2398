"""Trains a recipe on UD treebanks, and scores it from their raw text, beside the published figures.

FOLDER holds NAME-ud-{train,dev,test}.conllu.gz, and the text of each dev and test file as NAME-ud-SPLIT.txt.gz.
The published figures are from the documentation of UDPipe, Stanza and Trankit, on UD 2.5.
"""

import argparse
import csv
import json
import os
from pathlib import Path

import numpy as np
from measuring import MORPH_ALLEN, measure

from morph_allen.errors import InputError, reported
from morph_allen.experiments.runs import Experiment, find_treebanks, results_of
from morph_allen.experiments.table import markdown
from morph_allen.scoring.comparison import score_files

SUITE = "el_gdt en_lines fr_sequoia hu_szeged it_partut ko_gsd la_perseus ta_ttb tr_imst vi_vtb".split()
SYSTEMS = {"udpipe1": "UDPipe 1", "stanza": "Stanza", "trankit_large": "Trankit large"}
TABLES = [
    {"sentences": "sentences_f1", "words": "words_f1", "lemmas": "lemma_accuracy"},
    {"upos": "upos_accuracy", "ufeats": "ufeats_accuracy", "alltags": "alltags_accuracy"},
]


def run_folder(out: str, recipe: str, treebank: str) -> Path:
    return Path(out, Path(recipe).stem, treebank, "seed-1").resolve()


def scores_from_text(run: Experiment, split: str) -> dict[str, float]:
    gold, predicted = run.splits[split], Path(run.folder, f"{split}.from_text.conllu")
    text = gold.replace(".conllu", ".txt")
    measure(MORPH_ALLEN, "annotate", run.folder, text, "--input=text", "--threads=1", "--force", "-o", predicted)
    return score_files(gold, predicted)


def table(measures: dict[str, str], recipe: str, scores: dict[str, dict[str, float]]) -> str:
    with Path(__file__).with_name("published_ud.tsv").open() as file:
        published = {(row["treebank"], row["system"]): row for row in csv.DictReader(file, delimiter="\t")}
    figures = {
        name: [[own.get(key, np.nan) for key in measures.values()]]
        + [[float(published.get((name, system), {}).get(key) or "nan") for key in measures] for system in SYSTEMS]
        for name, own in scores.items()
    }
    if set(SUITE) <= set(figures):
        suite = {name: figures.pop(name) for name in SUITE}
        figures = suite | {"**mean**": np.mean(list(suite.values()), axis=0)} | figures
    rows = [
        [name, *(" / ".join(f"{figure:.2f}" for figure in system).replace("nan", "–") for system in systems)]
        for name, systems in figures.items()
    ]
    return markdown([[" / ".join(measures), f"`{Path(recipe).stem}`", *SYSTEMS.values()], *rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("treebanks", nargs="*", help="all in the folder, by default")
    parser.add_argument("--recipe", default="default")
    parser.add_argument("--transformer", metavar="NAME", help="as in `morph-allen train`")
    parser.add_argument("--split", choices=["dev", "test"], default="test", help="the published figures are for test")
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    parser.add_argument("-o", "--out", default="runs/raw_text")
    args = parser.parse_args()
    options = {"transformer": args.transformer} if args.transformer else {}
    runs = [
        Experiment(args.recipe, name, 1, splits, str(run_folder(args.out, args.recipe, name)), options)
        for name, splits in find_treebanks(args.folder, args.treebanks).items()
        if args.split in splits
    ]
    if any("error" in result for _, result in results_of(runs, None, args.workers)):
        raise InputError("Some runs failed. The same command tries them again.")
    scores = {run.treebank: scores_from_text(run, args.split) for run in runs}
    for measures in TABLES:
        print(table(measures, args.recipe, scores))
    seconds = {
        run.treebank: json.loads(Path(run.folder, "metrics.json").read_bytes())["processor_seconds"] for run in runs
    }
    print("Training:", ", ".join(f"{name} {own} s" for name, own in seconds.items()))


if __name__ == "__main__":
    with reported():
        main()
