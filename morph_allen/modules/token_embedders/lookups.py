"""Embedders that look a word, or parts of it, up in a trained table."""

import torch
from allennlp.modules import TokenEmbedder

from morph_allen.modules.row_sums import summed_rows
from morph_allen.modules.token_embedders.embedder import FormEmbedder, SentenceEmbedder, Tensors, dropped
from morph_allen.morphology.inventory import Inventory
from morph_allen.network.featuriser import NUM_SHAPES


def _table(size: int, dim: int, scale: float, padding_idx: int | None = None) -> torch.nn.Embedding:
    return torch.nn.Embedding.from_pretrained(scale * torch.randn(size, dim), freeze=False, padding_idx=padding_idx)


@TokenEmbedder.register("word")
class WordEmbedder(FormEmbedder):
    """A vector for each of the commonest words, in lower case."""

    def __init__(
        self,
        inventory: Inventory,
        embedding_dim: int,
        max_words: int = 100_000,
        initial_scale: float = 0.1,
    ) -> None:
        super().__init__()
        self._table = _table(1 + len(inventory.words[:max_words]), embedding_dim, initial_scale)

    def get_output_dim(self) -> int:
        return self._table.embedding_dim

    def forward(self, forms: Tensors) -> torch.Tensor:
        return self._table(forms["words"] * (forms["words"] < self._table.num_embeddings))


@TokenEmbedder.register("affixes")
class AffixEmbedder(FormEmbedder):
    """The sum of a word's prefixes, beside the sum of its suffixes and its shape."""

    def __init__(self, inventory: Inventory, embedding_dim: int, dropout: float = 0.0) -> None:
        super().__init__()
        self._prefixes = _table(1 + len(inventory.prefixes), embedding_dim, 0.0, padding_idx=0)
        self._suffixes = _table(1 + len(inventory.suffixes), embedding_dim, 0.0, padding_idx=0)
        self._shapes = _table(NUM_SHAPES, embedding_dim, 0.1)
        self._dropout = dropout

    def get_output_dim(self) -> int:
        return 2 * self._shapes.embedding_dim

    def forward(self, forms: Tensors) -> torch.Tensor:
        # shape: (num_forms, num_lengths)
        prefixes, suffixes = forms["prefixes"], forms["suffixes"]
        if self.training:
            prefixes, suffixes = dropped(prefixes, self._dropout), dropped(suffixes, self._dropout)
        endings = summed_rows(self._suffixes, suffixes) + summed_rows(self._shapes, forms["shapes"])
        return torch.cat([summed_rows(self._prefixes, prefixes), endings], dim=-1)


@TokenEmbedder.register("lemma")
class LemmaEmbedder(SentenceEmbedder):
    """A vector for the lemma that the model's own lemma decoder predicts, as in the CBNU tagger."""

    reads_lemmas = True

    def __init__(
        self, inventory: Inventory, embedding_dim: int, dropout: float = 0.25, initial_scale: float = 0.1
    ) -> None:
        super().__init__()
        self._ids = {lemma: index for index, lemma in enumerate(inventory.lemmas[: inventory.num_trained_lemmas], 1)}
        self._table = _table(1 + len(self._ids), embedding_dim, initial_scale)
        self._dropout = dropout

    def get_output_dim(self) -> int:
        return self._table.embedding_dim

    def forward(self, sentences: list[list[str]]) -> torch.Tensor:
        known = [self._ids.get(lemma, 0) for lemmas in sentences for lemma in lemmas]
        ids = torch.tensor(known, device=self._table.weight.device)
        return self._table(dropped(ids, self._dropout) if self.training else ids)
