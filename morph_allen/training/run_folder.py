"""Decides whether a run starts, goes on or replaces another, and sees that nothing is lost on the way."""

import hashlib
import json
import logging
import shlex
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, NamedTuple

from allennlp.common import Params
from filelock import FileLock, Timeout

from morph_allen.archive.members import ARCHIVE_NAME
from morph_allen.errors import InputError
from morph_allen.files.paths import PathLike
from morph_allen.modules.stored_config import for_loading
from morph_allen.scoring.metrics import format_scores
from morph_allen.training.config_errors import config_errors_located
from morph_allen.training.progress import CURVES_NAME
from morph_allen.training.trainer import CHECKPOINT_NAME

_UNFINISHED = "unfinished"
_LOCK = ".lock"
_SCAFFOLDING = [CHECKPOINT_NAME, "*_state_e*.th", "metrics_epoch_*.json", "assets", "network", ".*.partial", "tmp*"]
_RESULTS = ["config.json", "meta.json", "morph.json", "metrics.json", "best.th", "vocabulary", "out*.log", CURVES_NAME]


class Run(NamedTuple):
    params: Params
    folder: str
    resumes: bool


def read_params(config: PathLike, overrides: str | dict[str, Any]) -> Params:
    """The config, with checksums of its data, so that equal configs mean equal runs."""
    with config_errors_located(config, reading=True):
        params = Params.from_file(config, overrides)
    values = params.as_dict(quiet=True)
    try:
        for_loading(values)
    except InputError as error:
        raise InputError(f"{config}: the trained model could not be opened, because {error}") from None
    if values.get("type") == "treebank":
        paths = [
            values.get("train_data_path"),
            values.get("validation_data_path"),
            *(values.get("donor_data_paths") or []),
        ]
        files = [Path(path) for path in paths if isinstance(path, str) and Path(path).is_file()]
        params["data_checksums"] = [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]
    return params


def is_run_of(folder: Path, params: Params) -> bool:
    stored = folder / "config.json"
    return stored.exists() and json.loads(stored.read_bytes()) == params.as_dict(quiet=True)


@contextmanager
def prepared_run(
    config: PathLike, overrides: str | dict[str, Any], folder: PathLike, force: bool, dry_run: bool
) -> Iterator[Run]:
    """Yields what AllenNLP's `train_model` needs. An earlier run stays as it is until the new one is complete."""
    params = read_params(config, overrides)
    target, existed = Path(folder), Path(folder).exists()
    target.mkdir(parents=True, exist_ok=True)
    logging.raiseExceptions = False  # A full disk is reported once, by whatever cannot go on without it.
    try:
        with _locked(target):
            work = _work_folder(target, params, force)
            try:
                with config_errors_located(config):
                    yield Run(params, str(work), _has_checkpoint(work))
            finally:
                _close_logs()
                if _has_checkpoint(work) and not (work / ARCHIVE_NAME).exists():
                    print(f"The run in {folder} is not finished. The same command goes on with it.", file=sys.stderr)
                elif not (work / ARCHIVE_NAME).exists():
                    shutil.rmtree(work)
            if not dry_run:
                _move_in(work, target)
                _announce(target)
    finally:
        if not existed and not any(target.iterdir()):
            target.rmdir()


def refuse_finished(folder: Path, force: bool) -> None:
    if (folder / ARCHIVE_NAME).exists() and not force:
        raise InputError(f"{folder}: holds a finished run. Choose another folder, or use --force to replace it.")


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    try:
        lock = FileLock(folder / _LOCK).acquire(timeout=0)
    except Timeout:
        raise InputError(f"{folder}: another process is training there.") from None
    with lock:
        try:
            yield
        finally:
            (folder / _LOCK).unlink(missing_ok=True)


def _work_folder(target: Path, params: Params, force: bool) -> Path:
    """Training always works in a folder of its own, so a failure cannot touch what `target` held."""
    work = target / _UNFINISHED
    refuse_finished(target, force)
    if not (target / "meta.json").exists() and (clashes := _matching(target, _RESULTS)) and not force:
        raise InputError(f"{clashes[0]}: training would overwrite this. Choose another folder, or use --force.")
    if _has_checkpoint(work):
        if is_run_of(work, params):
            (work / ARCHIVE_NAME).unlink(missing_ok=True)
            return work
        if not force:
            raise InputError(
                f"{target}: holds an unfinished run with other settings or data. Use --force to start again."
            )
    elif work.exists() and any(work.iterdir()) and not (work / "config.json").exists():
        raise InputError(f"{work}: training needs this name for its own work. Move the folder, or choose another run.")
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir()
    return work


def _has_checkpoint(folder: Path) -> bool:
    return bool(_matching(folder, [CHECKPOINT_NAME, "training_state_e*.th"]))


def _matching(folder: Path, patterns: list[str]) -> list[Path]:
    return [path for path in sorted(folder.glob("*")) if any(fnmatch(path.name, pattern) for pattern in patterns)]


def _move_in(work: Path, target: Path) -> None:
    """The archive goes last, since it is what marks a run as finished. The user's own files stay."""
    for path in sorted(set(work.iterdir()) - {work / ARCHIVE_NAME, *_matching(work, _SCAFFOLDING)}):
        if path.is_dir():
            shutil.copytree(path, target / path.name, dirs_exist_ok=True)
        else:
            shutil.copy(path, target)
    (work / ARCHIVE_NAME).replace(target / ARCHIVE_NAME)
    shutil.rmtree(work)


def _close_logs() -> None:
    for logger in (logging.getLogger(), logging.getLogger("tqdm")):
        for handler in [handler for handler in logger.handlers if isinstance(handler, logging.FileHandler)]:
            logger.removeHandler(handler)
            handler.close()


def _announce(folder: Path) -> None:
    metrics = json.loads((folder / "metrics.json").read_bytes())
    prefix = "best_validation_"
    if scores := format_scores(
        {name.removeprefix(prefix): v for name, v in metrics.items() if name.startswith(prefix)}
    ):
        on = "the held-out sentences, while they were held out" if metrics.get("dev_was_held_out") else "the dev file"
        print(f"\nScores on {on}:\n{scores}", file=sys.stderr)
    command = f"morph-allen annotate {shlex.quote(str(folder))} --input text --output table"
    print(f"\nThe model is {folder / ARCHIVE_NAME}. Next:\n  echo 'Your sentence.' | {command}", file=sys.stderr)
