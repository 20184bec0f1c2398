"""One training run as a user describes it, turned into a config for `allennlp train`."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.common.params import parse_overrides
from allennlp.common.plugins import import_plugins
from allennlp.common.util import import_module_and_submodules

from morph_allen.analysis.analyzer import Analyzer
from morph_allen.archive import members
from morph_allen.devices import CPU, CUDA, usable_gpus
from morph_allen.errors import InputError
from morph_allen.files.paths import PathLike, as_text
from morph_allen.loading import load
from morph_allen.training.config_errors import config_errors_located

_OPTIONS = {
    "--with": "DONOR_PATHS",
    "--embeddings": "EMBEDDINGS_PATH",
    "--transformer": "TRANSFORMER",
    "--dictionary": "DICTIONARY_PATHS",
    "--text": "TEXT_PATHS",
    "--teacher": "TEACHER_PATH",
}


@dataclass(frozen=True)
class Job:
    """The fields are the options of `morph-allen train`. `donors` is `--with`."""

    train: PathLike
    out: PathLike
    dev: PathLike | None = None
    recipe: PathLike = "default"
    donors: Sequence[PathLike] = ()
    epochs: int | None = None
    seed: int | None = None
    embeddings: Sequence[PathLike] = ()
    transformer: PathLike | None = None
    language: str | None = None
    processes: int = 1
    overrides: str | dict[str, Any] = ""
    force: bool = False
    device: str | None = None
    include_package: Sequence[str] = ()
    dictionary: Sequence[PathLike] = ()
    text: Sequence[PathLike] = ()
    teacher: PathLike | None = None

    def run(self) -> None:
        import_plugins()
        for package in self.include_package:
            import_module_and_submodules(package)
        # An option that the recipe ignores would give the user another model than they asked for.
        for option in self.unused_options():
            raise InputError(f"the recipe '{self.recipe}' makes no use of {option}.")
        with config_errors_located(self.recipe):
            packages = list(self.include_package)
            train_model(self.params(), self.out, force=self.force, include_package=packages, return_model=False)

    def arguments(self) -> list[str]:
        """The same job as arguments of `morph-allen train`."""
        flags = {own.name: "with" if own.name == "donors" else own.name.replace("_", "-") for own in fields(self)}
        arguments = ["--force"] * self.force
        for name, flag in flags.items():
            value = getattr(self, name)
            if name not in ("train", "force") and value is not None:
                values = (
                    [json.dumps(value)]
                    if isinstance(value, dict)
                    else value
                    if isinstance(value, list | tuple)
                    else [value]
                )
                arguments += [f"--{flag}={own}" for own in values]
        return [*arguments, str(self.train)]

    def params(self) -> Params:
        with config_errors_located(self.recipe):
            return Params.from_file(self.recipe, self._overrides(), self._variables())

    def unused_options(self) -> list[str]:
        given = self._variables()
        if not (options := [option for option, name in _OPTIONS.items() if given[name]]):
            return []
        config = Params.from_file(self.recipe, ext_vars=given).as_flat_dict()
        values = [str(own) for value in config.values() for own in (value if isinstance(value, list) else [value])]
        return [option for option in options if given[_OPTIONS[option]].split("\n")[0] not in values]

    def _variables(self) -> dict[str, str]:
        lists = {
            "DONOR_PATHS": self.donors,
            "EMBEDDINGS_PATH": self.embeddings,
            "DICTIONARY_PATHS": self.dictionary,
            "TEXT_PATHS": self.text,
        }
        for path in filter(None, [self.train, self.dev, *(path for own in lists.values() for path in _several(own))]):
            os.stat(path)
            if as_text(str(path)) != str(path):
                raise InputError(f"{as_text(str(path))}: a config can only name a path that is in UTF-8. Rename it.")
        return {
            "TRAIN_PATH": str(self.train),
            "DEV_PATH": str(self.dev or ""),
            **{name: "".join(f"{path}\n" for path in _several(own)) for name, own in lists.items()},
            "TEACHER_PATH": str(members.locate(self.teacher)) if self.teacher else "",
            "TRANSFORMER": str(self.transformer or ""),
            "NUM_GPUS": os.environ.get("NUM_GPUS", str(self._gpus())) if self._gpus() else "0",
        }

    def _gpus(self) -> int:
        """None is used unless every process can have one."""
        count = usable_gpus(self.device)
        if self.device == CUDA and count < self.processes:
            raise InputError(f"{self.processes} processes need as many GPUs, and there are {count}.")
        return count if count >= self.processes else 0

    def _overrides(self) -> dict[str, Any]:
        overrides: dict[str, Any] = {}
        if self.epochs is not None:
            overrides["trainer.num_epochs"] = self.epochs
        if self.seed is not None:
            overrides |= dict.fromkeys(("random_seed", "numpy_seed", "pytorch_seed"), self.seed % 2**32)
        if self.language:
            overrides["language"] = self.language
        if self.processes > 1:
            overrides["distributed"] = {"cuda_devices": [n if self._gpus() else -1 for n in range(self.processes)]}
        if self.device == CPU or (self.processes > 1 and not self._gpus()):
            overrides["trainer.cuda_device"] = -1
        try:
            own = parse_overrides(self.overrides) if isinstance(self.overrides, str) else self.overrides
            if isinstance(own.get("trainer"), dict):  # It replaces the subtree that our options would go into.
                ours = {
                    key.removeprefix("trainer."): overrides.pop(key) for key in list(overrides) if "trainer." in key
                }
                own = own | {"trainer": ours | own["trainer"]}
            return overrides | own
        except (RuntimeError, TypeError, AttributeError) as error:
            raise InputError(f"--overrides: expected a JSON object. {str(error).strip()}") from None


def _several(paths: Sequence[PathLike] | PathLike) -> Sequence[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else paths


def train(train: PathLike, out: PathLike, **options: Any) -> Analyzer:
    """Trains a model in the folder `out`, and opens it. The options are those of `morph-allen train`.

    They are `dev`, `recipe`, `donors`, `embeddings`, `transformer`, `language`, `epochs`, `seed`, `overrides`,
    `dictionary`, `text`, `teacher`, `processes`, `device`, `force` and `include_package`.
    """
    job = Job(train, out, **options)
    job.run()
    return load(out, device=CPU if job.device == CPU else None)
