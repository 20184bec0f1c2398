"""Reads a config: a file or a recipe's name, which may import any recipe."""

import os
from typing import Any

from allennlp.common import Params
from allennlp.common.file_utils import cached_path
from allennlp.common.params import parse_overrides, with_overrides

from morph_allen import recipes
from morph_allen.archive.migrations import current_config
from morph_allen.files.paths import PathLike, as_text

Overrides = str | dict[str, Any]


def from_file(
    _: Any,
    cls: type[Params],
    params_file: PathLike,
    params_overrides: Overrides = "",
    ext_vars: dict[str, str] | None = None,
) -> Params:
    environment = {name: value for name, value in os.environ.items() if as_text(name + value) == name + value}
    config = recipes.evaluate(cached_path(recipes.locate(params_file)), environment | (ext_vars or {}))
    return cls(current_config(overridden(config, params_overrides)))


def overridden(config: dict[str, Any], overrides: Overrides) -> dict[str, Any]:
    return with_overrides(config, parse_overrides(overrides) if isinstance(overrides, str) else overrides)
