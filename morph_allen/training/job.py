"""One training run as a user describes it, turned into calls of `allennlp train`."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from allennlp.commands.train import train_model_from_file
from allennlp.common.params import parse_overrides
from allennlp.common.plugins import import_plugins

from morph_allen import recipes
from morph_allen.archive.members import ARCHIVE_NAME
from morph_allen.errors import InputError
from morph_allen.training.run_folder import is_run_of, read_params, refuse_finished

_FIRST_STAGE = "lemmatizer"
_OPTIONS = {"--with": "DONOR_PATHS", "--embeddings": "EMBEDDINGS_PATH", "--transformer": "TRANSFORMER"}


@dataclass
class Job:
    train: str
    out: str
    dev: str | None = None
    recipe: str = "default"
    donors: list[str] = field(default_factory=list)
    epochs: int | None = None
    seed: int | None = None
    embeddings: list[str] = field(default_factory=list)
    transformer: str | None = None
    language: str | None = None
    processes: int = 1
    overrides: str = ""
    force: bool = False
    device: str | None = None
    include_package: list[str] = field(default_factory=list)

    def run(self) -> None:
        import_plugins()
        for path in filter(None, [self.train, self.dev, *self.donors, *self.embeddings]):
            os.stat(path)
        with _environment(self._variables()):
            if self.recipe == recipes.PIPELINE:
                self._train_pipeline()
            else:
                self._refuse_unused(self.recipe)
                self._train(self.recipe, self.out)

    def _train_pipeline(self) -> None:
        refuse_finished(Path(self.out), self.force)
        first = Path(self.out, _FIRST_STAGE)
        os.environ["LEMMATIZER_PATH"] = str(first)
        self._refuse_unused("cbnu_tagger")
        # The first stage of an interrupted run is kept, if it is the one that this run would train.
        if not (first / ARCHIVE_NAME).exists() or not is_run_of(
            first, read_params("cbnu_lemmatizer", self._overrides())
        ):
            self._train("cbnu_lemmatizer", str(first))
        self._train("cbnu_tagger", self.out)
        shutil.rmtree(first)  # The tagger's archive holds it.

    def _train(self, recipe: str, folder: str) -> None:
        train_model_from_file(recipe, folder, self._overrides(), force=self.force, include_package=self.include_package)

    def _variables(self) -> dict[str, str]:
        return {
            "TRAIN_PATH": self.train,
            "DEV_PATH": self.dev or "",
            "DONOR_PATHS": "".join(f"{path}\n" for path in self.donors),
            "EMBEDDINGS_PATH": "".join(f"{path}\n" for path in self.embeddings),
            "TRANSFORMER": self.transformer or "",
        }

    def _refuse_unused(self, recipe: str) -> None:
        """An option that the recipe ignores would give the user another model than they asked for."""
        path, given = recipes.locate(recipe), dict(os.environ)
        for option, name in _OPTIONS.items():
            if given[name] and recipes.evaluate(path, given) == recipes.evaluate(path, given | {name: "other"}):
                raise InputError(f"the recipe '{self.recipe}' makes no use of {option}.")

    def _overrides(self) -> dict[str, Any]:
        overrides: dict[str, Any] = {}
        if self.epochs:
            overrides["trainer.num_epochs"] = self.epochs
        if self.seed is not None:
            overrides |= dict.fromkeys(("random_seed", "numpy_seed", "pytorch_seed"), self.seed % 2**32)
        if self.language:
            overrides["language"] = self.language
        if self.processes > 1:
            on_gpus = torch.cuda.device_count() >= self.processes
            overrides["distributed"] = {"cuda_devices": [n if on_gpus else -1 for n in range(self.processes)]}
        try:
            return overrides | parse_overrides(self.overrides)
        except (RuntimeError, TypeError) as error:
            raise InputError(f"--overrides: expected a JSON object. {str(error).strip()}") from None


@contextmanager
def _environment(variables: dict[str, str]) -> Iterator[None]:
    before = os.environ.copy()
    os.environ.update(variables)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
