"""Word vectors from a fastText, word2vec or Polyglot file."""

import numpy as np
import torch
from allennlp.common.file_utils import hardlink_or_copy
from allennlp.modules import TokenEmbedder

from morph_allen.errors import InputError
from morph_allen.modules.assets import asset_folder, is_loading
from morph_allen.modules.pretrained_files.vector_formats import converted
from morph_allen.modules.pretrained_files.vector_table import VectorTable
from morph_allen.modules.token_embedders.embedder import SentenceEmbedder
from morph_allen.morphology.inventory import Inventory


@TokenEmbedder.register("word_vectors")
class WordVectors(SentenceEmbedder):
    """The archive holds the whole table, so a word outside the treebank still gets its own vector.

    With `trainable`, the vectors of the training words are only where training starts. It learns what to add to them.
    """

    def __init__(
        self,
        serialization_dir: str,
        path: str,
        embedding_dim: int | None = None,
        trainable: bool = False,
        inventory: Inventory | None = None,
    ) -> None:
        super().__init__()
        stored = asset_folder(serialization_dir, "vectors", path) / "table.safetensors"
        if not is_loading(serialization_dir) and not stored.exists():
            table = converted(path)
            stored.parent.mkdir(parents=True, exist_ok=True)
            hardlink_or_copy(table, stored)
        self._table = VectorTable(stored)
        if embedding_dim not in (None, self._table.dim):
            raise InputError(f"{path}: its vectors have size {self._table.dim}, but the config says {embedding_dim}.")
        self._changes = _Changes(inventory, self._table.dim) if trainable and inventory else None

    def get_output_dim(self) -> int:
        return self._table.dim

    def forward(self, sentences: list[list[str]]) -> torch.Tensor:
        forms = [form for forms in sentences for form in forms]
        vectors = torch.from_numpy(np.stack(list(map(self._table.vector, forms))))
        return vectors if self._changes is None else self._changes(forms, vectors)


class _Changes(torch.nn.Module):
    def __init__(self, inventory: Inventory, dim: int) -> None:
        super().__init__()
        self._lower = inventory.casing.lower_all
        self._ids = {word: index for index, word in enumerate(inventory.words, 1)}
        self._table = torch.nn.Embedding.from_pretrained(
            torch.zeros(1 + len(self._ids), dim), freeze=False, padding_idx=0
        )

    def forward(self, forms: list[str], vectors: torch.Tensor) -> torch.Tensor:
        device = self._table.weight.device
        ids = torch.tensor([self._ids.get(word, 0) for word in self._lower(forms)], device=device)
        return vectors.to(device) + self._table(ids)
