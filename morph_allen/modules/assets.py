"""Where a part keeps the files that must travel with the model, and where it finds an earlier stage's."""

import hashlib
from pathlib import Path

from morph_allen.archive.members import ARCHIVE_NAME, FORMAT_NAME
from morph_allen.errors import InputError

ASSETS = "assets"
# While a config is trained, its model and its stages have these folders, side by side.
MODEL_FOLDER, STAGES_FOLDER = "model", "stages"


def is_loading(serialization_dir: str) -> bool:
    """Whether the model is being opened from an archive. If so, a part reads its assets and nothing else."""
    return Path(serialization_dir, FORMAT_NAME).exists()


def asset_folder(serialization_dir: str, kind: str, source: str) -> Path:
    """The folder for what a part took from the path `source`. Everything in it goes into the archive."""
    return Path(serialization_dir, ASSETS, f"{kind}-{hashlib.sha256(source.encode()).hexdigest()[:10]}")


def stage_archive(serialization_dir: str, name: str) -> Path:
    """The model that an earlier stage of this run has left."""
    path = Path(serialization_dir).parent / STAGES_FOLDER / name / MODEL_FOLDER / ARCHIVE_NAME
    if not is_loading(serialization_dir) and not path.exists():
        raise InputError(f"the config has no stage '{name}'.")
    return path
