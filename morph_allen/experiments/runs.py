"""Runs recipes x treebanks x seeds on Dask. Each run is a `morph-allen train` of its own, scored when it ends."""

import json
import logging
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from importlib.metadata import version
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from morph_allen.corpus import conllu
from morph_allen.errors import InputError, import_extra, unknown_name
from morph_allen.files.digests import digest_of, digest_of_file
from morph_allen.files.ledger import Ledger
from morph_allen.scoring.comparison import score_files

if TYPE_CHECKING:
    from morph_allen.training.job import Job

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
    """`splits` maps train, dev and test to files. `options` are further fields of a training `Job`."""

    recipe: str
    treebank: str
    seed: int
    splits: dict[str, str]
    folder: str
    options: dict[str, Any]

    def job(self) -> "Job":
        from morph_allen.training.job import Job

        return Job(
            self.splits["train"], self.folder, self.splits.get("dev"), self.recipe, seed=self.seed, **self.options
        )

    def fingerprint(self) -> str:
        """Stands for all that decides the scores: the config, the data, our code and the user's own."""
        from morph_allen.training.fingerprint import completed

        specs = [find_spec(package) for package in self.options.get("include_package", ())]
        sources = [Path(spec.origin) for spec in specs if spec and spec.origin]
        code = [sorted(path.parent.rglob("*.py")) if path.stem == "__init__" else [path] for path in sources]
        contents = [digest_of_file(str(path)) for path in chain(self.splits.values(), *code)]
        return digest_of(version("morph-allen"), completed(self.job().params().as_dict(quiet=True)), contents)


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
    if path.exists() and Ledger(experiment.folder).is_fresh(path, experiment.fingerprint()):
        return json.loads(path.read_bytes())
    return None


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
    from morph_allen.training.run_folder import RunFolder

    folder, splits, job = Path(experiment.folder), experiment.splits, experiment.job()
    if (split := "test" if "test" in splits else "dev") not in splits:
        raise InputError(f"{experiment.treebank} has neither a test file nor a dev file to score.")
    predicted, made_from = folder / f"{split}.predicted.conllu", experiment.fingerprint()
    if not job.force:
        RunFolder(folder).refuse_foreign()
        for path in (predicted, folder / RESULT_NAME):
            Ledger(folder).refuse_foreign(path)
    folder.mkdir(parents=True, exist_ok=True)
    _command(folder, "train", *replace(job, force=True).arguments())
    ledger = Ledger(folder)
    with ledger.replacing(predicted) as partial, tempfile.TemporaryDirectory() as scratch:
        blank = Path(scratch, predicted.name)
        conllu.write((sentence.unannotated() for sentence in conllu.read(splits[split])), blank)
        packages = [f"--include-package={package}" for package in job.include_package]
        _command(
            folder, "annotate", str(folder), str(blank), "-o", str(blank), "--confidence", "--threads=1", *packages
        )
        shutil.copyfile(blank, partial)
    result = {"split": split, "scores": score_files(splits[split], predicted)}
    with ledger.replacing(folder / RESULT_NAME, made_from) as partial:
        partial.write_text(json.dumps(result, indent=2))
    ledger.tidy()
    return result


def _command(folder: Path, *arguments: str) -> None:
    log = folder / "sweep.log"
    with log.open("ab") as file:
        command, environment = [sys.executable, "-m", "morph_allen", *arguments], os.environ | {"OMP_NUM_THREADS": "1"}
        status = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=file, stderr=file, env=environment).returncode
    if status:
        last_line = log.read_text("utf-8", "replace").strip().rpartition("\n")[2]
        raise InputError(f"{last_line} (exit status {status}; see {log})")
