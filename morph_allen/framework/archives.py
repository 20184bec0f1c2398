"""Writes and opens archives as data, in place of AllenNLP's own functions."""

import io
import tarfile
import tempfile
from pathlib import Path
from typing import Any

import torch
from allennlp.common import Meta, Params
from allennlp.common.file_utils import cached_path
from allennlp.data import DatasetReader
from allennlp.models import Model
from allennlp.models.archival import Archive
from safetensors.torch import save_file

from morph_allen.archive import members
from morph_allen.archive.migrations import current_config
from morph_allen.errors import InputError, describe
from morph_allen.files.paths import PathLike
from morph_allen.files.writing import replacing
from morph_allen.framework.configs import Overrides, overridden
from morph_allen.modules.assets import ASSETS
from morph_allen.modules.stored_config import read_stored_config


def archive_model(
    _: Any,
    serialization_dir: PathLike,
    weights: str = "best.th",
    archive_path: PathLike | None = None,
    include_in_archive: list[str] | None = None,
) -> str | None:
    """The archive appears whole, and only for a finished run. AllenNLP asks for one after Ctrl-C too."""
    run, path = Path(serialization_dir), Path(archive_path or serialization_dir)
    if not (run / "metrics.json").exists():
        return None
    path = path / members.ARCHIVE_NAME if path.is_dir() else path
    included = [
        found.relative_to(run).as_posix() for pattern in include_in_archive or [] for found in run.glob(pattern)
    ]
    # Weights hardly compress, and unpacking them would be most of the time that a start takes.
    with replacing(path) as partial, _AnonymousTar.open(partial, "w:gz", compresslevel=0) as tar:
        statement = tarfile.TarInfo(members.FORMAT_NAME)
        statement.size = len(members.format_statement())
        tar.addfile(statement, io.BytesIO(members.format_statement()))
        for name in (*members.NEEDED_TO_ANNOTATE, "config.json", "meta.json", "vocabulary", ASSETS, *included):
            if (run / name).exists():
                tar.add(run / name, name)
        with tempfile.TemporaryDirectory(dir=run) as folder:
            state = torch.load(run / weights, map_location="cpu", weights_only=True)
            save_file({name: tensor.contiguous().clone() for name, tensor in state.items()}, Path(folder, "weights"))
            tar.add(Path(folder, "weights"), members.WEIGHTS_NAME)
    return str(path)


def load_archive(
    _: Any, archive_file: PathLike, cuda_device: int = -1, overrides: Overrides = "", weights_file: str | None = None
) -> Archive:
    import morph_allen.plugin  # noqa: F401

    # A word vector table stays mapped, and Windows cannot delete it then.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        members.unpack(cached_path(archive_file), folder)
        try:
            if not Path(folder, "vocabulary").is_dir():
                raise InputError("it has no vocabulary folder.")
            config = Params(current_config(overridden(read_stored_config(folder), overrides)))
            reader = config.get("dataset_reader")
            readers = [
                DatasetReader.from_params(own.duplicate(), serialization_dir=folder)
                for own in (reader, config.get("validation_dataset_reader", reader.duplicate()))
            ]
            weights = weights_file or Path(folder, members.WEIGHTS_NAME)
            model = Model.load(config.duplicate(), folder, weights, cuda_device)
            return Archive(model, config, *readers, Meta.from_path(Path(folder, "meta.json")))
        except Exception as error:  # Whatever goes wrong in building a stored model, the message names the archive.
            raise InputError(f"{archive_file}: cannot open the model: {describe(error)}") from error


class _AnonymousTar(tarfile.TarFile):
    """Stores contents only: no links, and not who made the files."""

    dereference = True

    def addfile(self, tarinfo: tarfile.TarInfo, fileobj: Any = None) -> None:
        super().addfile(tarinfo.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False), fileobj)
