"""Makes a config stand for its run: equal configs mean equal data too."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from morph_allen.errors import InputError
from morph_allen.files.digests import digest_of_file
from morph_allen.files.paths import is_pipe
from morph_allen.modules.stored_config import for_loading
from morph_allen.training.stages import Config, with_shared_keys

_DATA_KEYS = {"train_data_path", "validation_data_path", "donor_data_paths", "dictionary_paths", "text_paths"}
_NAMES_A_FILE = re.compile(r"(^|_)(paths?|files?|directory|model_name)$")


def completed(config: Config) -> Config:
    """The config as a run's folder keeps it: with its stages filled in, and checksums of every file that it names."""
    try:
        for_loading(config)
    except InputError as error:
        raise InputError(f"the trained model could not be opened, because {error}") from None
    return _with_checksums(with_shared_keys(config))


def files_named(config: Any, is_path: bool = False) -> Iterator[str]:
    if isinstance(config, dict):
        for key, inner in config.items():
            yield from files_named(inner, is_path or bool(_NAMES_A_FILE.search(key)))
    elif isinstance(config, list):
        for inner in config:
            yield from files_named(inner, is_path)
    elif is_path and isinstance(config, str) and (os.path.isfile(config) or os.path.isdir(config)):
        yield config


def with_pipes_kept(config: Config, folder: Path) -> Config:
    """A pipe can be read only once, and the checks and stages all read the data. So it is copied into `folder`."""
    for key in config.keys() & _DATA_KEYS:
        if isinstance(paths := config[key], list):
            config = config | {key: [_kept(path, folder / f"{key}-{number}") for number, path in enumerate(paths)]}
        else:
            config = config | {key: _kept(paths, folder / key)}
    return config


def _kept(path: Any, folder: Path) -> Any:
    if not (isinstance(path, str) and os.path.exists(path) and is_pipe(path)):
        return path
    folder.mkdir(exist_ok=True)
    with open(path, "rb") as source, (copy := folder / Path(path).name).open("wb") as target:
        shutil.copyfileobj(source, target)
    return str(copy)


def _with_checksums(config: Config) -> Config:
    if stages := config.get("stages"):
        config = config | {"stages": {name: _with_checksums(stage) for name, stage in stages.items()}}
    if "type" not in config:  # AllenNLP's own kind of run would refuse the key.
        return config
    return config | {"data_checksums": list(map(digest_of_file, sorted(set(files_named(config | {"stages": None})))))}
