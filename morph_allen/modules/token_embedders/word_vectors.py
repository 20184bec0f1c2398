"""Frozen word vectors from a fastText, word2vec or Polyglot file."""

import numpy as np
import torch
from allennlp.common.file_utils import hardlink_or_copy
from allennlp.modules import TokenEmbedder

from morph_allen.errors import InputError
from morph_allen.modules.assets import asset_folder, is_loading
from morph_allen.modules.pretrained_files.vector_formats import converted
from morph_allen.modules.pretrained_files.vector_table import VectorTable
from morph_allen.modules.token_embedders.embedder import SentenceEmbedder


@TokenEmbedder.register("word_vectors")
class WordVectors(SentenceEmbedder):
    """The archive holds the whole table, so a word outside the treebank still gets its own vector."""

    def __init__(self, serialization_dir: str, path: str, embedding_dim: int | None = None) -> None:
        super().__init__()
        stored = asset_folder(serialization_dir, "vectors", path) / "table.safetensors"
        if not is_loading(serialization_dir) and not stored.exists():
            table = converted(path)
            stored.parent.mkdir(parents=True, exist_ok=True)
            hardlink_or_copy(table, stored)
        self._table = VectorTable(stored)
        if embedding_dim not in (None, self._table.dim):
            raise InputError(f"{path}: its vectors have size {self._table.dim}, but the config says {embedding_dim}.")

    def get_output_dim(self) -> int:
        return self._table.dim

    def forward(self, sentences: list[list[str]]) -> torch.Tensor:
        return torch.from_numpy(np.stack([self._table.vector(form) for forms in sentences for form in forms]))
