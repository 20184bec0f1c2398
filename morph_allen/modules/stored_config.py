"""The config inside an archive: plain JSON that may not reach outside the archive."""

import json
from pathlib import Path
from typing import Any

from morph_allen.corpus.files import PathLike
from morph_allen.errors import InputError

# Options of AllenNLP's own parts that open pickles, write elsewhere, or pass anything on to another library.
_REFUSED_KEYS = frozenset(
    "_pretrained archive_file cache_directory override_weights_file weights_file_path serialization_dir "
    "transformer_kwargs tokenizer_kwargs trust_remote_code data_path reader num_workers".split()
)
_TRAINING_ONLY = ("trainer", "train_data_path", "validation_data_path", "test_data_path", "donor_data_paths")


def read_stored_config(folder: PathLike) -> dict[str, Any]:
    config = json.loads(Path(folder, "config.json").read_bytes())
    _check({key: value for key, value in config.items() if key not in _TRAINING_ONLY}, "")
    return config


def _check(value: Any, place: str) -> None:
    if isinstance(value, str) and "://" in value:
        raise InputError(f"its config names a URL at {place[1:]}, and opening a model makes no such request.")
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            if key in _REFUSED_KEYS and inner:
                raise InputError(f"its config sets {f'{place}.{key}'[1:]}, which a stored model may not do.")
            _check(inner, f"{place}.{key}")
