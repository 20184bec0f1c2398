"""The two kinds of TokenEmbedder that an encoder takes."""

import torch
from allennlp.modules import TokenEmbedder

Tensors = dict[str, torch.Tensor]


class FormEmbedder(TokenEmbedder):
    """Embeds each distinct form of a batch once, from the featuriser's arrays. These can be exported."""

    def forward(self, forms: Tensors) -> torch.Tensor:
        """Returns shape (num_forms, dim)."""
        raise NotImplementedError


class SentenceEmbedder(TokenEmbedder):
    """Embeds words from their strings. Its constructor may ask for `serialization_dir` to keep files in."""

    reads_lemmas = False

    def forward(self, sentences: list[list[str]]) -> torch.Tensor:
        """Returns shape (num_words, dim). With `reads_lemmas`, the sentences are of predicted lemmas."""
        raise NotImplementedError

    def prepare(self, sentences: list[list[str]]) -> None:
        """Sees the training and dev sentences once, before training starts."""


def dropped(ids: torch.Tensor, rate: float | torch.Tensor, replacement: int = 0) -> torch.Tensor:
    return ids.masked_fill(torch.rand(ids.shape, device=ids.device) < rate, replacement)
