"""ELMo in AllenNLP's format, through AllenNLP's own embedder."""

import json
import tempfile
from pathlib import Path

import h5py
import torch
from allennlp.modules import TokenEmbedder
from allennlp.modules.elmo import batch_to_ids
from allennlp.modules.token_embedders import ElmoTokenEmbedder

from morph_allen.errors import InputError
from morph_allen.modules.assets import asset_folder, is_loading
from morph_allen.modules.pretrained_files.kinds import faults_named
from morph_allen.modules.token_embedders.contextual import ContextualEmbedder


@TokenEmbedder.register("elmo")
class ElmoEmbedder(ContextualEmbedder):
    """The mean of ELMo's layers. `path` is the weights file, or a folder with it and the options file.

    Each batch starts from a fresh state, so a sentence's vectors do not depend on what came before it.
    """

    def __init__(self, serialization_dir: str, path: str) -> None:
        assets = asset_folder(serialization_dir, "elmo", path)
        with faults_named(path, "an ELMo model"), tempfile.TemporaryDirectory() as folder:
            if is_loading(serialization_dir):
                weights = _blank_weights(json.loads((assets / "shapes.json").read_bytes()), Path(folder, "blank.hdf5"))
            else:
                weights = _describe(Path(path), assets)
            elmo = ElmoTokenEmbedder(str(assets / "options.json"), str(weights), dropout=0.0)
        super().__init__(elmo.get_output_dim())
        self.elmo = elmo.requires_grad_(False)

    def compute(self, sentences: list[list[str]]) -> torch.Tensor:
        self.elmo._elmo._elmo_lstm._elmo_lstm.reset_states()
        # shape: (num_sentences, sentence_length, dim)
        vectors = self.elmo(batch_to_ids(sentences).to(self._mean.device))
        return torch.cat([row[: len(forms)] for row, forms in zip(vectors, sentences, strict=True)])


def _describe(path: Path, assets: Path) -> Path:
    """Finds the weights file, and keeps its options and the shapes of its arrays."""
    folder = path if path.is_dir() else path.parent
    weights = next(folder.glob("*weights*.hdf5"), None) if path.is_dir() else path
    if weights is None:
        raise InputError(f"{path}: expected *weights*.hdf5 for ELMo, or encoder.pkl for ELMoForManyLangs.")
    named_alike = weights.with_name(weights.stem.replace("weights", "options") + ".json")
    options = named_alike if named_alike.exists() else folder / "options.json"
    shapes: dict[str, tuple[int, ...]] = {}
    with h5py.File(weights) as file:
        file.visititems(
            lambda name, item: shapes.update({name: item.shape}) if isinstance(item, h5py.Dataset) else None
        )
    assets.mkdir(parents=True, exist_ok=True)
    (assets / "options.json").write_bytes(options.read_bytes())
    (assets / "shapes.json").write_text(json.dumps(shapes))
    return weights


def _blank_weights(shapes: dict[str, list[int]], path: Path) -> Path:
    """AllenNLP builds ELMo only from a weights file. This one is empty; the archive's weights then fill the module."""
    with h5py.File(path, "w") as file:
        for name, shape in shapes.items():
            file.create_dataset(name, shape, "f4")
    return path
