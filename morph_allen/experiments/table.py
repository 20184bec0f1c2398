"""A sweep's results as one Markdown table."""

from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from morph_allen.experiments.runs import Experiment

_COLUMNS = {"lemma_accuracy": "lemma", "lemma_levenshtein": "distance", "bundle_accuracy": "bundle", "feature_f1": "F1"}


def markdown(rows: list[list[str]]) -> str:
    """The first row is the header."""
    rows = [[cell.replace("|", "\\|") for cell in row] for row in rows]
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    lines = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "".join(f"| {' | '.join(map(str.ljust, line, widths))} |\n" for line in lines)


def results_table(results: list[tuple[Experiment, dict[str, Any]]]) -> str:
    """Each cell is the mean and the standard deviation over seeds. A recipe's mean needs all of its treebanks."""
    scores: dict[str, dict[str, dict[int, dict[str, Any]]]] = {}
    for experiment, result in results:
        scores.setdefault(Path(experiment.recipe).stem, {}).setdefault(experiment.treebank, {})[experiment.seed] = (
            result
        )
    rows = [["recipe", "treebank", "split", "runs", *_COLUMNS.values()]]
    for recipe, treebanks in scores.items():
        for treebank, by_seed in treebanks.items():
            done = [result for result in by_seed.values() if "scores" in result]
            runs = str(len(done)) + f" ({len(by_seed) - len(done)} failed)" * (len(done) < len(by_seed))
            rows.append(
                [recipe, treebank, done[0]["split"] if done else "", runs, *_cells([r["scores"] for r in done])]
            )
        seeds = set.intersection(*({s for s, r in by_seed.items() if "scores" in r} for by_seed in treebanks.values()))
        means = [
            {
                name: fmean(runs[seed]["scores"][name] for runs in treebanks.values())
                for name in _COLUMNS
                if all(name in runs[seed]["scores"] for runs in treebanks.values())
            }
            for seed in seeds
        ]
        rows.append([recipe, "mean", "", str(len(means)), *_cells(means)])
    return markdown(rows)


def _cells(runs: list[dict[str, float]]) -> list[str]:
    columns = ([run[name] for run in runs if name in run] for name in _COLUMNS)
    return [
        (f"{fmean(values):.2f}" if values else "") + (f" ± {stdev(values):.2f}" if values[1:] else "")
        for values in columns
    ]
