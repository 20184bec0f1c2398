"""Embedders that look a word, or parts of it, up in a trained table."""

import torch
from allennlp.modules import TokenEmbedder

from morph_allen.modules.token_embedders.embedder import FormEmbedder, SentenceEmbedder, Tensors, dropped
from morph_allen.morphology.inventory import Inventory
from morph_allen.network.featuriser import NUM_SHAPES


def _table(size: int, dim: int, scale: float, padding_idx: int | None = None) -> torch.nn.Embedding:
    return torch.nn.Embedding.from_pretrained(scale * torch.randn(size, dim), freeze=False, padding_idx=padding_idx)


@TokenEmbedder.register("word")
class WordEmbedder(FormEmbedder):
    """A vector for each of the commonest words, in lower case.

    In training a word becomes the unknown word with probability `dropout_alpha / (dropout_alpha + count)`,
    after Kiperwasser and Goldberg (2016).
    """

    def __init__(
        self,
        inventory: Inventory,
        embedding_dim: int,
        dropout_alpha: float = 0.25,
        max_words: int = 100_000,
        initial_scale: float = 0.1,
    ) -> None:
        super().__init__()
        counts = torch.tensor([0, *inventory.word_counts[:max_words]])
        self._table = _table(len(counts), embedding_dim, initial_scale)
        self.register_buffer("_drop_rates", dropout_alpha / (dropout_alpha + counts), persistent=False)

    def get_output_dim(self) -> int:
        return self._table.embedding_dim

    def forward(self, forms: Tensors) -> torch.Tensor:
        ids = forms["words"] * (forms["words"] < self._table.num_embeddings)
        return self._table(dropped(ids, self._drop_rates[ids]) if self.training else ids)


@TokenEmbedder.register("affixes")
class AffixEmbedder(FormEmbedder):
    """The sum of a word's prefixes, beside the sum of its suffixes and its shape.

    Training drops affixes at random, and drops a rare word's long affixes as an unseen word would lack them.
    """

    def __init__(
        self, inventory: Inventory, embedding_dim: int, dropout: float = 0.0, rare_dropout: float = 0.0
    ) -> None:
        super().__init__()
        self._prefixes = _table(1 + len(inventory.prefixes), embedding_dim, 0.0, padding_idx=0)
        self._suffixes = _table(1 + len(inventory.suffixes), embedding_dim, 0.0, padding_idx=0)
        self._shapes = _table(NUM_SHAPES, embedding_dim, 0.1)
        for name, counts in (("_prefix_rates", inventory.prefix_counts), ("_suffix_rates", inventory.suffix_counts)):
            kept = (1 - dropout) * (1 - rare_dropout / torch.tensor([1, *counts]))
            self.register_buffer(name, 1 - kept, persistent=False)

    def get_output_dim(self) -> int:
        return 2 * self._shapes.embedding_dim

    def forward(self, forms: Tensors) -> torch.Tensor:
        # shape: (num_forms, num_lengths)
        prefixes, suffixes = forms["prefixes"], forms["suffixes"]
        if self.training:
            prefixes = dropped(prefixes, self._prefix_rates[prefixes])
            suffixes = dropped(suffixes, self._suffix_rates[suffixes])
        endings = self._suffixes(suffixes).sum(1) + self._shapes(forms["shapes"]).sum(1)
        return torch.cat([self._prefixes(prefixes).sum(1), endings], dim=-1)


@TokenEmbedder.register("lemma")
class LemmaEmbedder(SentenceEmbedder):
    """A vector for the lemma that the model's own lemma decoder predicts, as in the CBNU tagger."""

    reads_lemmas = True

    def __init__(self, inventory: Inventory, embedding_dim: int, dropout: float = 0.25) -> None:
        super().__init__()
        self._ids = {lemma: index for index, lemma in enumerate(inventory.lemmas[: inventory.num_trained_lemmas], 1)}
        self._table = _table(1 + len(self._ids), embedding_dim, 0.0)
        self._dropout = dropout

    def get_output_dim(self) -> int:
        return self._table.embedding_dim

    def forward(self, sentences: list[list[str]]) -> torch.Tensor:
        known = [self._ids.get(lemma, 0) for lemmas in sentences for lemma in lemmas]
        ids = torch.tensor(known, device=self._table.weight.device)
        return self._table(dropped(ids, self._dropout) if self.training else ids)
