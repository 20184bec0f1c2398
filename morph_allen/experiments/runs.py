"""Runs recipes x treebanks x seeds on Dask. Each run is a `morph-allen train` of its own, scored when it ends."""

import json
import logging
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from morph_allen.archive.members import ARCHIVE_NAME
from morph_allen.corpus import conllu
from morph_allen.errors import InputError, import_extra, unknown_name
from morph_allen.files.writing import writing
from morph_allen.scoring.comparison import score_files

RESULT_NAME = "result.json"

_LOOPBACK = "127.0.0.1:0"
# Left on, these take 7% of a core from the runs.
_NO_MONITORING = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "10s",
    "distributed.worker.memory.monitor-interval": "10s",
}
_SPLIT_FILE = re.compile(r"(?P<name>[^-]+)-(?P<scheme>.+)-(?P<split>train|dev|test)\.conllu(\.gz|\.xz)?")


class Experiment(NamedTuple):
    """`splits` maps train, dev and test to files. `options` go to `morph-allen train` as they are."""

    recipe: str
    treebank: str
    seed: int
    splits: dict[str, str]
    folder: str
    options: list[str]


def find_treebanks(folder: str, names: list[str]) -> dict[str, dict[str, str]]:
    """The files of each treebank in `folder`. A name that is there in two schemes gets the scheme as a suffix."""
    found: dict[tuple[str, str], dict[str, str]] = {}
    for path in sorted(Path(folder).resolve(strict=True).glob("*")):
        if parts := _SPLIT_FILE.fullmatch(path.name):
            found.setdefault((parts["name"], parts["scheme"]), {})[parts["split"]] = str(path)
    found = {key: splits for key, splits in found.items() if "train" in splits}
    short = [name for name, _ in found]
    treebanks = {
        name if short.count(name) == 1 else f"{name}-{scheme}": splits for (name, scheme), splits in found.items()
    }
    if not treebanks:
        raise InputError(f"{folder}: no file is named like NAME-um-train.conllu.")
    for name in names:
        if name not in treebanks:
            raise unknown_name("treebank", name, treebanks)
    return {name: treebanks[name] for name in names or treebanks}


def results_of(
    experiments: list[Experiment], scheduler: str | None, workers: int
) -> list[tuple[Experiment, dict[str, Any]]]:
    """Runs the experiments that are not finished. Each result has `scores`, or an `error`."""
    results = {experiment.folder: result for experiment in experiments if (result := _finished_result(experiment))}
    if results:
        print(f"Skipping {len(results)} finished runs.", file=sys.stderr)
    if waiting := [experiment for experiment in experiments if experiment.folder not in results]:
        print(f"Starting {len(waiting)} runs. Each has a sweep.log in its folder.", file=sys.stderr)
        for experiment, result in _run_all(waiting, scheduler, workers):
            results[experiment.folder] = result
            outcome = f"failed: {result['error']}" if "error" in result else "done"
            name = f"{Path(experiment.recipe).stem} on {experiment.treebank}, seed {experiment.seed}"
            print(f"[{len(results)}/{len(experiments)}] {name}: {outcome}", file=sys.stderr)
    return [(experiment, results[experiment.folder]) for experiment in experiments]


def _finished_result(experiment: Experiment) -> dict[str, Any] | None:
    path = Path(experiment.folder, RESULT_NAME)
    result = json.loads(path.read_bytes()) if path.exists() else None
    if result and result["options"] != experiment.options:
        raise InputError(f"{experiment.folder}: this run was made with other options. Choose another output folder.")
    return result


def _run_all(
    experiments: list[Experiment], scheduler: str | None, workers: int
) -> Iterator[tuple[Experiment, dict[str, Any]]]:
    """Yields each experiment as it ends, with its scores or with an `error`."""
    distributed = import_extra("distributed", "sweep")
    with ExitStack() as stack:
        if scheduler is None:
            stack.enter_context(import_extra("dask", "sweep").config.set(_NO_MONITORING))
            # The work is done in child processes, so one worker with a thread for each run is enough.
            cluster = distributed.LocalCluster(
                n_workers=1,
                threads_per_worker=workers,
                processes=False,
                silence_logs=logging.CRITICAL,
                # Dask always opens its status pages, by default to the whole network.
                dashboard_address=_LOOPBACK,
                worker_dashboard_address=_LOOPBACK,
                scheduler_kwargs={"dashboard": False},
            )
            scheduler = stack.enter_context(cluster)
        client = stack.enter_context(distributed.Client(scheduler))
        largest_first = sorted(experiments, key=lambda experiment: -os.stat(experiment.splits["train"]).st_size)
        futures = {client.submit(run_one, experiment, pure=False): experiment for experiment in largest_first}
        for future in distributed.as_completed(futures):
            yield (
                futures[future],
                future.result() if future.status == "finished" else {"error": str(future.exception())},
            )


def run_one(experiment: Experiment) -> dict[str, Any]:
    folder, splits = Path(experiment.folder), experiment.splits
    if (split := "test" if "test" in splits else "dev") not in splits:
        raise InputError(f"{experiment.treebank} has neither a test file nor a dev file to score.")
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / ARCHIVE_NAME).exists():
        dev = ["--dev", splits["dev"]] if "dev" in splits else []
        _command(
            folder,
            "train",
            splits["train"],
            *dev,
            "--recipe",
            experiment.recipe,
            "--seed",
            str(experiment.seed),
            "-o",
            str(folder),
            *experiment.options,
        )
    predicted = folder / f"{split}.predicted.conllu"
    conllu.write((sentence.unannotated() for sentence in conllu.read(splits[split])), predicted)
    packages = [option for option in experiment.options if option.startswith("--include-package=")]
    _command(
        folder, "annotate", str(folder), str(predicted), "-o", str(predicted), "--confidence", "--threads=1", *packages
    )
    result = {"options": experiment.options, "split": split, "scores": score_files(splits[split], predicted)}
    with writing(folder / RESULT_NAME) as file:
        json.dump(result, file, indent=2)
    return result


def _command(folder: Path, *arguments: str) -> None:
    log = folder / "sweep.log"
    with log.open("ab") as file:
        command, environment = [sys.executable, "-m", "morph_allen", *arguments], os.environ | {"OMP_NUM_THREADS": "1"}
        status = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=file, stderr=file, env=environment).returncode
    if status:
        last_line = log.read_text("utf-8", "replace").strip().rpartition("\n")[2]
        raise InputError(f"{last_line} (exit status {status}; see {log})")
