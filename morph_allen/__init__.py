"""Lemmas and morphological features for any language with a treebank."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from morph_allen.errors import InputError
from morph_allen.privacy import switch_off_telemetry

if TYPE_CHECKING:
    from morph_allen.analysis.analyzer import Analyzer
    from morph_allen.analysis.word import Word
    from morph_allen.loading import load
    from morph_allen.training.job import train

__all__ = ["Analyzer", "InputError", "Word", "load", "train"]

_MODULES = {"Analyzer": "analysis.analyzer", "Word": "analysis.word", "load": "loading", "train": "training.job"}

switch_off_telemetry()


def __getattr__(name: str) -> Any:
    # Imported on first use, so that a command such as `score` does not wait for numpy.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
