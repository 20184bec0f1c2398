"""What an encoder gives the decoders."""

from typing import NamedTuple

import torch
from allennlp.common import Registrable

from morph_allen.modules.token_embedders.embedder import Tensors


class EncodedWords(NamedTuple):
    """Every tensor has one row a word. The optional ones are there only if a decoder attends to them."""

    # shape: (num_words, context_dim)
    in_context: torch.Tensor
    # shape: (num_words,)
    treebanks: torch.Tensor
    # The word's own sentence. shape: (num_words, sentence_length, context_dim), and its mask
    sentence: torch.Tensor | None = None
    sentence_mask: torch.Tensor | None = None
    # shape: (num_words, num_characters, spelling_dim), its mask, and its final states
    spelling: torch.Tensor | None = None
    spelling_mask: torch.Tensor | None = None
    spelled: torch.Tensor | None = None

    def tensors(self) -> Tensors:
        return {name: tensor for name, tensor in self._asdict().items() if tensor is not None}

    def select(self, rows: list[int]) -> "EncodedWords":
        index = torch.tensor(rows).to(self.in_context.device, non_blocking=True)
        return EncodedWords(**{name: tensor.index_select(0, index) for name, tensor in self.tensors().items()})


class SentenceBatch(NamedTuple):
    """The sentences as strings, the featuriser's arrays for their distinct `forms`, and their `layout`."""

    sentences: list[list[str]]
    forms: Tensors
    layout: Tensors
    lemmas: list[list[str]] | None = None


class Encoder(torch.nn.Module, Registrable):
    default_implementation = "context"

    def get_output_dim(self) -> int:
        raise NotImplementedError

    def get_spelling_dim(self) -> int:
        """The size of `EncodedWords.spelling`, or 0 if there is none."""
        return 0

    def forward(self, batch: SentenceBatch, with_sentences: bool) -> EncodedWords:
        raise NotImplementedError
