"""Where a part keeps the files that must travel with the model."""

import hashlib
from pathlib import Path

from morph_allen.archive.members import FORMAT_NAME

ASSETS = "assets"


def is_loading(serialization_dir: str) -> bool:
    """Whether the model is being opened from an archive. If so, a part reads its assets and nothing else."""
    return Path(serialization_dir, FORMAT_NAME).exists()


def asset_folder(serialization_dir: str, kind: str, source: str) -> Path:
    """The folder for what a part took from the path `source`. Everything in it goes into the archive."""
    return Path(serialization_dir, ASSETS, f"{kind}-{hashlib.sha256(source.encode()).hexdigest()[:10]}")
