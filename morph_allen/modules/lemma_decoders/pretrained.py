"""The lemma decoder of an earlier run, as the first stage of a pipeline."""

import shutil
import tempfile
from pathlib import Path

import torch
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from safetensors.torch import load_file

from morph_allen.archive import members
from morph_allen.archive.manifest import Manifest
from morph_allen.archive.members import MANIFEST_NAME
from morph_allen.modules.assets import asset_folder, is_loading, stage_archive
from morph_allen.modules.encoders.encoder import EncodedWords
from morph_allen.modules.lemma_decoders.lemma_decoder import LemmaDecoder
from morph_allen.modules.stored_config import read_stored_config
from morph_allen.modules.token_embedders.embedder import Tensors

_PREFIX = "lemma_decoder."


@LemmaDecoder.register("pretrained")
class PretrainedLemmaDecoder(LemmaDecoder):
    """Takes the lemma decoder from the model at `path`, or of an earlier `stage`, frozen.

    The new archive holds all of it.
    """

    def __init__(self, serialization_dir: str, path: str | None = None, stage: str | None = None) -> None:
        if (path is None) == (stage is None):
            raise ConfigurationError("the 'pretrained' lemma decoder needs either a path or a stage.")
        folder = asset_folder(serialization_dir, "lemmatizer", path or f"stage {stage}")
        path = path or str(stage_archive(serialization_dir, stage or ""))
        weights = None if is_loading(serialization_dir) else _import(path, folder)
        inventory = Manifest.read(folder).inventory
        super().__init__(inventory)
        config = read_stored_config(folder)["model"].get("lemma_decoder")
        if not config or config.get("type") == "pretrained":
            raise ConfigurationError(f"{path} has no lemma decoder of its own.")
        try:
            self._decoder = LemmaDecoder.from_params(Params(config), inventory=inventory, context_dim=0, spelling_dim=0)
        except ConfigurationError as error:
            raise ConfigurationError(f"the lemma decoder of {path} cannot work without its encoder: {error}") from None
        if weights is not None:
            self._decoder.load_state_dict(weights)
        self._decoder.requires_grad_(False).eval()
        self.alphabet = self._decoder.alphabet

    def train(self, mode: bool = True) -> "PretrainedLemmaDecoder":
        return super().train(False)

    def start(self, inputs: Tensors, words: EncodedWords | None) -> Tensors:
        return self._decoder.start(inputs | {"treebanks": inputs["treebanks"] * 0}, None)

    def step(self, state: Tensors, previous: torch.Tensor) -> tuple[torch.Tensor, Tensors]:
        return self._decoder.step(state, previous)


def _import(path: str, folder: Path) -> Tensors:
    """Copies the description of the model at `path` into `folder`, and returns its lemma decoder's weights."""
    with tempfile.TemporaryDirectory() as unpacked:
        members.unpack(path, unpacked)
        folder.mkdir(parents=True, exist_ok=True)
        for name in (MANIFEST_NAME, "config.json"):
            shutil.copy(Path(unpacked, name), folder)
        weights = load_file(Path(unpacked, members.WEIGHTS_NAME))
        return {
            name.removeprefix(_PREFIX): tensor.clone() for name, tensor in weights.items() if name.startswith(_PREFIX)
        }
