"""Trains a recipe on named treebanks, and prints its test scores beside the published ones.

It is a sweep, so it goes on where it stopped. The published figures are from McCarthy et al. (2019).
"""

import argparse
import csv
import json
import os
import re
from pathlib import Path
from statistics import fmean

import numpy as np

from morph_allen.corpus import conllu
from morph_allen.corpus.sentence import FEATS, LEMMA, MISC
from morph_allen.errors import InputError, reported
from morph_allen.experiments.pairing import rank_donors
from morph_allen.experiments.runs import Experiment, find_treebanks, results_of
from morph_allen.experiments.table import markdown

GROUPS = {
    "suite": "ar_pud be_hse en_pud fi_pud hsb_ufal hu_szeged ko_gsd lt_hse ta_ttb tr_imst".split(),
    "tiny": "akk_pisandub kpv_ikdp kpv_lattice mr_ufal sa_ufal".split(),
    "others": "bm_crb cs_pud tr_pud".split(),
}
SYSTEMS = {"multiteam": "Multi-Team", "cbnu": "CBNU", "udpipe2": "UDPipe 2", "best": "best entry"}


def experiments(args: argparse.Namespace, names: list[str]) -> list[Experiment]:
    planned = []
    for name, splits in find_treebanks(args.folder, names).items():
        settings = {"": {}}
        if name in args.donor_for:
            donors = rank_donors(splits["train"], sorted(map(str, Path(args.donors).resolve().glob("*.conllu*"))))
            settings |= {
                f"-with-{Path(donor.path).name.split('-')[0]}": {"donors": [donor.path]} for donor in donors[:1]
            }
        for suffix, options in settings.items():
            for seed in range(1, args.seeds + 1):
                folder = Path(args.out, Path(args.recipe).stem + suffix, name, f"seed-{seed}").resolve()
                planned.append(Experiment(args.recipe, name, seed, splits, str(folder), options))
    return planned


def metrics_of(run: Experiment) -> dict:
    return json.loads(Path(run.folder, "metrics.json").read_bytes())


def best_on_dev(runs: list[tuple[Experiment, dict]]) -> list[tuple[Experiment, dict]]:
    """The runs of one treebank with its donor, or those without, whichever did better on dev."""

    def dev_score(setting: list[tuple[Experiment, dict]]) -> float:
        metrics = [metrics_of(run) for run, _ in setting]
        return fmean(m[f"best_validation_{name}_accuracy"] for m in metrics for name in ("lemma", "bundle"))

    settings = ([run for run in runs if bool(run[0].options) == with_donor] for with_donor in (False, True))
    return max(filter(None, settings), key=dev_score)


def pairs(figures: list[float]) -> list[str]:
    return [f"{lemma:.2f} / {bundle:.2f}" for lemma, bundle in zip(figures[::2], figures[1::2], strict=True)]


def confidence_quality(runs: list[Experiment]) -> str:
    """Expected calibration error over ten equal bins, and the AUROC, on the pooled test sets."""
    words = [
        (
            float(re.search(r"Confidence=([\d.]+)", found[MISC])[1]),
            gold[LEMMA] == found[LEMMA] and set(gold[FEATS].split(";")) == set(found[FEATS].split(";")),
        )
        for run in runs
        for pair in zip(
            conllu.read(run.splits["test"]), conllu.read(Path(run.folder, "test.predicted.conllu")), strict=True
        )
        for gold, found in zip(pair[0].words, pair[1].words, strict=True)
    ]
    confidence, right = np.array(words).T
    error = np.abs(np.bincount((confidence * 10).astype(int).clip(0, 9), confidence - right)).sum() / len(right)
    wrong = np.sort(confidence[right == 0])
    below = sum(np.searchsorted(wrong, confidence[right == 1], side) for side in ("left", "right")) / 2
    return f"Confidence on {len(right):,} words: calibration error {error:.2%}, AUROC {below.mean() / len(wrong):.3f}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="holds NAME-um-{train,dev,test}.conllu")
    parser.add_argument("treebanks", nargs="*", default=["suite"], help=f"names, or the groups {', '.join(GROUPS)}")
    parser.add_argument("--recipe", default="default")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--donors", metavar="FOLDER", help="the candidates for --donor-for")
    parser.add_argument(
        "--donor-for", nargs="+", default=[], metavar="NAME", help="also try these with their best donor"
    )
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    parser.add_argument("-o", "--out", default="runs/accuracy")
    args = parser.parse_args()
    groups = [GROUPS[name] for name in args.treebanks if name in GROUPS]
    groups += filter(None, [[name for name in args.treebanks if name not in GROUPS]])
    results = results_of(experiments(args, [name for group in groups for name in group]), None, args.workers)
    if any("error" in result for _, result in results):
        raise InputError("Some runs failed. The same command tries them again.")

    with Path(__file__).with_name("published.tsv").open() as file:
        published = {row["treebank"]: row for row in csv.DictReader(file, delimiter="\t")}
    for group in groups:
        rows, figures, chosen = [["lemma / bundle", args.recipe, *SYSTEMS.values(), "training"]], [], []
        for name in group:
            runs = best_on_dev([run for run in results if run[0].treebank == name])
            chosen += [run for run, _ in runs]
            own = [fmean(result["scores"][f"{kind}_accuracy"] for _, result in runs) for kind in ("lemma", "bundle")]
            others = [
                published.get(name, {}).get(f"{s}_{kind}", "nan") for s in SYSTEMS for kind in ("lemma", "bundle")
            ]
            figures.append(own + list(map(float, others)))
            donor = Path(runs[0][0].folder).parents[1].name.partition("-with-")[2]
            rows.append(
                [
                    f"{name} + {donor}" if donor else name,
                    *pairs(figures[-1]),
                    f"{metrics_of(runs[0][0])['processor_seconds']} s",
                ]
            )
        print(markdown([*rows, ["mean", *pairs(np.mean(figures, axis=0)), ""]]), confidence_quality(chosen), sep="\n")


if __name__ == "__main__":
    with reported():
        main()
