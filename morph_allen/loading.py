"""Opens a trained model: on ONNX Runtime if it was exported, and on torch if not."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from morph_allen.analysis.analyzer import Analyzer
from morph_allen.archive import members
from morph_allen.archive.manifest import Manifest
from morph_allen.archive.members import GRAPH_FOLDER, MANIFEST_NAME, SPLITTER_FOLDER
from morph_allen.devices import CPU, usable_gpus
from morph_allen.errors import InputError
from morph_allen.files.paths import PathLike, inside
from morph_allen.network.onnx_network import OnnxNetwork
from morph_allen.network.protocol import Network


def load(
    model: PathLike,
    *,
    treebank: str | None = None,
    lexicon: PathLike | None = None,
    threads: int | None = None,
    device: str | None = None,
) -> Analyzer:
    """Opens a run folder or its `model.tar.gz`.

    `treebank` chooses among those that the model was trained on, and `lexicon` names a file of the user's own
    entries. `threads` limits the cores that torch uses, for a model that runs on torch. `device` is "cpu" or
    "cuda"; without it, a model that runs on torch takes a GPU where one works.
    """
    origin = _Origin(members.locate(model), {"treebank": treebank, "threads": threads, "device": device})
    files = members.read_members(model, members.NEEDED_TO_ANNOTATE, needed=GRAPH_FOLDER)
    with members.damage_reported(model, Exception):
        manifest = Manifest.parse(files[MANIFEST_NAME]) if files else None
    if not (files and manifest and manifest.exported) or device not in (None, CPU):
        network, manifest, splitter_files = _on_torch(model, threads, device)
        return Analyzer(network, manifest, treebank, lexicon, origin, splitter_files)
    with members.damage_reported(model, Exception):
        network = OnnxNetwork(inside(GRAPH_FOLDER, files), manifest.inventory, manifest.exported)
        Analyzer(network, manifest).analyze(["check"])
    return Analyzer(network, manifest, treebank, lexicon, origin, inside(SPLITTER_FOLDER, files))


def _on_torch(model: PathLike, threads: int | None, device: str | None) -> tuple[Network, Manifest, dict[str, bytes]]:
    import torch
    from allennlp.models.archival import load_archive

    from morph_allen.models.morph_model import MorphModel

    if threads:
        torch.set_num_threads(threads)
    loaded = load_archive(model, cuda_device=0 if usable_gpus(device) else -1).model.eval()
    if not isinstance(loaded, MorphModel):
        raise InputError(f"{model}: an AllenNLP model, but not one that analyses morphology.")
    return loaded.network, loaded.manifest, loaded.splitter_files


class _Origin:
    """Where an Analyzer came from. A pickle holds the whole archive, so that it opens on any machine."""

    def __init__(self, path: Path, options: dict[str, Any]) -> None:
        self._path, self._options = path.resolve(), options
        self._stamp = self._current_stamp()
        self.contents: bytes | None = None

    def archive(self) -> bytes:
        if self.contents is None and not (self._path.exists() and self._current_stamp() == self._stamp):
            raise InputError(f"{self._path}: the model has been changed or removed since it was loaded.")
        return self.contents or self._path.read_bytes()

    def reopening(self) -> tuple[Callable[..., Analyzer], tuple[Any, ...]]:
        return _from_bytes, (self.archive(), self._options)

    def _current_stamp(self) -> tuple[int, int, int]:
        status = self._path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns


def _from_bytes(contents: bytes, options: dict[str, Any]) -> Analyzer:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, members.ARCHIVE_NAME).write_bytes(contents)
        analyzer = load(folder, **options)
    assert isinstance(analyzer.origin, _Origin)
    analyzer.origin.contents = contents
    return analyzer
