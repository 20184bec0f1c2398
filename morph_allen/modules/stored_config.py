"""The config inside an archive: plain JSON that may not reach outside the archive."""

import json
from pathlib import Path
from typing import Any

from morph_allen.archive.migrations import current_config
from morph_allen.errors import InputError
from morph_allen.files.paths import PathLike

_TRAINING_ONLY = frozenset(
    "trainer train_data_path validation_data_path test_data_path donor_data_paths "
    "pretrained_file pretrained_files initializer num_workers stages".split()
)
# Options of AllenNLP's own parts that open pickles, write elsewhere, or pass anything on to another library.
_REFUSED = frozenset(
    "_pretrained archive_file cache_directory override_weights_file weights_file_path serialization_dir "
    "transformer_kwargs tokenizer_kwargs trust_remote_code data_path reader".split()
)


def read_stored_config(folder: PathLike) -> dict[str, Any]:
    return current_config(for_loading(json.loads(Path(folder, "config.json").read_bytes())))


def for_loading(value: Any, place: str = "") -> Any:
    """A config without what only training needs. One that would reach outside its archive is refused."""
    if isinstance(value, str) and "://" in value:
        raise InputError(f"its config names a URL at {place[1:]}, and opening a model makes no such request.")
    if isinstance(value, list):
        return [for_loading(inner, f"{place}.{index}") for index, inner in enumerate(value)]
    if not isinstance(value, dict):
        return value
    for key in filter(value.get, sorted(_REFUSED)):
        raise InputError(f"its config sets {f'{place}.{key}'[1:]}, which a stored model may not do.")
    return {key: for_loading(inner, f"{place}.{key}") for key, inner in value.items() if key not in _TRAINING_ONLY}
