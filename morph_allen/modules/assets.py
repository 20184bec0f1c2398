"""Where a part keeps the files that must travel with the model, and where it finds an earlier stage's."""

import hashlib
from pathlib import Path

from morph_allen.archive.members import ARCHIVE_NAME, FORMAT_NAME, UNFINISHED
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
    """The model that an earlier stage has left: one of this config's, or of a config around it."""
    paths = [work / STAGES_FOLDER / name / MODEL_FOLDER / ARCHIVE_NAME for work in work_folders(serialization_dir)]
    if (found := next(filter(Path.exists, paths), None)) is None and not is_loading(serialization_dir):
        raise InputError(f"the config has no stage '{name}'.")
    return found or paths[0]


def work_folders(serialization_dir: str) -> list[Path]:
    """The folder in which this config is trained, and then that of each config around it."""
    folders = [Path(serialization_dir).parent]
    while folders[-1].name != UNFINISHED and folders[-1].parent.name == STAGES_FOLDER:
        folders.append(folders[-1].parent.parent)
    return folders
