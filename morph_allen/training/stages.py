"""Trains a config's `stages` and then its model. A finished stage is kept until the whole run is."""

import copy
import json
import shutil
import sys
from collections.abc import Callable
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from allennlp.common.checks import ConfigurationError

from morph_allen.archive.members import ARCHIVE_NAME
from morph_allen.corpus.word_table import read_treebank
from morph_allen.errors import InputError
from morph_allen.modules.assets import MODEL_FOLDER, STAGES_FOLDER
from morph_allen.morphology.schemes import recognise
from morph_allen.training.run_folder import has_progress

Config = dict[str, Any]
# Takes a config, the folder to train it in, and whether to go on from a checkpoint there.
TrainOne = Callable[[Config, Path, bool], object]

_ALWAYS_SHARED = (
    *("train_data_path", "validation_data_path", "max_words", "underscore_is_lemma", "language"),
    *("random_seed", "numpy_seed", "pytorch_seed", "trainer.cuda_device"),
)


def with_shared_keys(config: Config) -> Config:
    """Each stage takes the data, the seeds and the device of the config around it, and the keys that it `shares`.

    The stages are put in order, each `after` those that it names.
    """
    stages, earlier = {}, {}
    for name, stage in (config.get("stages") or {}).items():
        if stage is None:
            continue
        if not name.isidentifier() or not isinstance(stage, dict):
            raise ConfigurationError(f"the stage '{name}' must have a plain name, and be a config or null.")
        stage = copy.deepcopy(stage)
        for key in (*_ALWAYS_SHARED, *stage.pop("shares", [])):
            _copy_key(config, stage, key.split("."))
        earlier[name] = stage.pop("after", [])
        stages[name] = with_shared_keys(stage)
    try:
        order = list(TopologicalSorter(earlier).static_order())
    except CycleError as error:
        raise ConfigurationError(
            f"the stages {' and '.join(error.args[1][1:])} are each to come after the other."
        ) from None
    return (
        config | {"stages": {name: stages[name] for name in order if name in stages}} if "stages" in config else config
    )


def check_treebanks(config: Config) -> None:
    """Names a fault in a file at once, and not when the stages have been trained."""
    if config.get("stages") and config.get("dataset_reader") == {"type": "conllu"}:
        donors = config.get("donor_data_paths") or []
        for path in (config.get("train_data_path"), config.get("validation_data_path"), *donors):
            if isinstance(path, str) and Path(path).is_file():
                recognise(read_treebank(path), path)


def train_stages(config: Config, work: Path, train_one: TrainOne, force: bool) -> None:
    for name, stage in (config.get("stages") or {}).items():
        print(f"Stage: {name}", file=sys.stderr)
        train_with_stages(stage, work / STAGES_FOLDER / name, train_one, force)
    if config.get("stages"):
        print("Stage: the model itself", file=sys.stderr)


def train_with_stages(config: Config, work: Path, train_one: TrainOne, force: bool) -> Path:
    """Returns the folder that holds the finished model."""
    folder = work / MODEL_FOLDER
    resumes = is_run_of(folder, config) and has_progress(folder)
    if has_progress(folder) and not resumes and not force:
        raise InputError(f"{work}: holds an unfinished run with other settings or data. Use --force to start again.")
    if resumes and (folder / ARCHIVE_NAME).exists():
        print("This was already trained.", file=sys.stderr)
        return folder
    if not resumes and folder.exists():
        shutil.rmtree(folder)
    (folder / "metrics.json").unlink(missing_ok=True)  # It says that the model is ready to be archived.
    train_stages(config, work, train_one, force)
    train_one(config, folder, resumes)
    return folder


def is_run_of(folder: Path, config: Config) -> bool:
    try:
        return json.loads((folder / "config.json").read_bytes()) == config
    except (FileNotFoundError, ValueError):
        return False


def _copy_key(source: Config, target: Config, path: list[str]) -> None:
    first, *rest = path
    if first not in source:
        return
    if not rest:
        target[first] = copy.deepcopy(source[first])
    elif isinstance(source[first], dict) and isinstance(target.get(first), dict):
        _copy_key(source[first], target[first], rest)
