"""The base of the tag decoders."""

import torch
from allennlp.common import Registrable

from morph_allen.modules.decoder import Decoder
from morph_allen.modules.encoders.encoder import EncodedWords
from morph_allen.modules.token_embedders.embedder import Tensors


class TagDecoder(Decoder, Registrable):
    """A constructor may ask for `inventory`, `context_dim` and `spelling_dim`, which the model supplies.

    A decoder that chooses whole bundles defines `forward`, and perhaps `start`. One that emits a bundle's
    features in turn sets `alphabet` to "features", and defines `start` and `step`.
    """

    alphabet = "bundles"

    def start(self, words: EncodedWords) -> Tensors:
        return words.tensors()

    def step(self, state: Tensors, previous: torch.Tensor) -> tuple[torch.Tensor, Tensors]:
        return self(EncodedWords(**state)), {}

    def forward(self, words: EncodedWords) -> torch.Tensor:
        """Returns scores of shape (num_words, num_bundles), for `inventory.bundles`."""
        raise NotImplementedError
