import torch
from allennlp.modules import TokenEmbedder

from morph_allen.modules.token_embedders.embedder import SentenceEmbedder


@TokenEmbedder.register("length")
class LengthEmbedder(SentenceEmbedder):
    """A vector for each length of word."""

    def __init__(self, embedding_dim: int, longest: int = 20) -> None:
        super().__init__()
        self._table = torch.nn.Embedding(longest + 1, embedding_dim)

    def get_output_dim(self) -> int:
        return self._table.embedding_dim

    def forward(self, sentences: list[list[str]]) -> torch.Tensor:
        lengths = torch.tensor([len(form) for forms in sentences for form in forms], device=self._table.weight.device)
        return self._table(lengths.clamp(max=self._table.num_embeddings - 1))
