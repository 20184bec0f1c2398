"""Finds the jsonnet recipes, and evaluates them with their variables."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import _jsonnet

from morph_allen.devices import usable_gpus
from morph_allen.errors import InputError, unknown_name
from morph_allen.files.paths import PathLike
from morph_allen.modules.pretrained_files.kinds import kind_of

_PACKAGE = Path(__file__).parent
# Installed, the recipes are inside the package. In a checkout they are beside it.
FOLDER = next(path for path in (_PACKAGE / "training_config", _PACKAGE.parent / "training_config") if path.is_dir())
VARIABLES = (
    "TRAIN_PATH",
    "DEV_PATH",
    "DONOR_PATHS",
    "EMBEDDINGS_PATH",
    "LEMMATIZER_PATH",
    "TRANSFORMER",
    "DICTIONARY_PATHS",
    "TEXT_PATHS",
    "TEACHER_PATH",
)


def by_name() -> dict[str, Path]:
    return {path.stem: path for path in sorted([*FOLDER.glob("*.jsonnet"), *FOLDER.glob("variants/*.jsonnet")])}


def locate(recipe: PathLike) -> PathLike:
    """The config file for a path or a recipe's name."""
    name, known = str(recipe), by_name()
    if Path(recipe).is_file() or "://" in name:
        return recipe
    short = name.removeprefix("training_config/").removeprefix("variants/").removesuffix(".jsonnet")
    if short in known:
        return known[short]
    if Path(name).suffix or len(Path(name).parts) > 1:
        raise InputError(f"{name}: no such config file.")
    raise unknown_name("recipe", name, known)


def evaluate(path: PathLike, variables: Mapping[str, str]) -> dict[str, Any]:
    """Any config can import the recipes by name. An unset variable of ours is the empty string."""
    defaults = dict.fromkeys(VARIABLES, "") | {"NUM_GPUS": str(usable_gpus() if "NUM_GPUS" not in variables else 0)}
    folders = [str(FOLDER), str(FOLDER / "variants"), str(FOLDER.parent)]
    natives = {"embeddings_kind": (("path",), kind_of)}
    try:
        config = json.loads(
            _jsonnet.evaluate_file(
                str(path), ext_vars=defaults | dict(variables), jpathdir=folders, native_callbacks=natives
            )
        )
    except RuntimeError as error:
        cause, *trace = str(error).strip().split("\n")
        cause = cause.removeprefix("STATIC ERROR: ").removeprefix("RUNTIME ERROR: ")
        places = [line.split()[0] for line in trace if ".jsonnet:" in line or ".libsonnet:" in line]
        place = next((place for place in places if not place.startswith("std.")), path)
        raise InputError(cause if cause.startswith(str(path)) else f"{place}: {cause}") from None
    if not isinstance(config, dict):
        raise InputError(f"{path}:1: a config must be an object.")
    return config
