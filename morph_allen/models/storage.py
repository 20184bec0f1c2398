"""Writing an archive, and reading its config. AllenNLP's `archive_model` and `load_archive` call these."""

import io
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from allennlp.common import Params
from allennlp.common.params import parse_overrides, with_overrides
from safetensors.torch import save_file

from morph_allen.archive import members
from morph_allen.archive.manifest import MANIFEST_NAME
from morph_allen.errors import InputError, describe
from morph_allen.files.paths import PathLike
from morph_allen.files.writing import replacing
from morph_allen.modules.assets import ASSETS
from morph_allen.modules.stored_config import read_stored_config
from morph_allen.network.onnx_network import GRAPH_FOLDER


class _AnonymousTar(tarfile.TarFile):
    """Stores contents only: no links, and not who made the files."""

    dereference = True

    def addfile(self, tarinfo: tarfile.TarInfo, fileobj: Any = None) -> None:
        super().addfile(tarinfo.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False), fileobj)


@contextmanager
def new_archive(path: PathLike, run: PathLike, weights: PathLike) -> Iterator[tarfile.TarFile]:
    """Yields the archive for AllenNLP's own files to be added. What annotating needs comes first."""
    # Weights hardly compress, and unpacking them would be most of the time that a start takes.
    with replacing(path) as partial, _AnonymousTar.open(partial, "w:gz", compresslevel=0) as tar:
        statement = tarfile.TarInfo(members.FORMAT_NAME)
        statement.size = len(members.format_statement())
        tar.addfile(statement, io.BytesIO(members.format_statement()))
        for name in (MANIFEST_NAME, GRAPH_FOLDER):
            if Path(run, name).exists():
                tar.add(Path(run, name), name)
        yield tar
        with tempfile.TemporaryDirectory(dir=run) as folder:
            state = torch.load(weights, map_location="cpu", weights_only=True)
            save_file({name: tensor.contiguous().clone() for name, tensor in state.items()}, Path(folder, "weights"))
            tar.add(Path(folder, "weights"), "weights.safetensors")
        if Path(run, ASSETS).exists():
            tar.add(Path(run, ASSETS), ASSETS)


def read_config(folder: PathLike, overrides: str | dict[str, Any]) -> Params:
    if not Path(folder, "vocabulary").is_dir():
        raise InputError("it has no vocabulary folder.")
    config = read_stored_config(folder)
    return Params(with_overrides(config, parse_overrides(overrides) if isinstance(overrides, str) else overrides))


@contextmanager
def load_errors(path: PathLike) -> Iterator[None]:
    """Whatever goes wrong in building a stored model, the message names the archive."""
    try:
        yield
    except Exception as error:
        raise InputError(f"{path}: cannot open the model: {describe(error)}") from error
