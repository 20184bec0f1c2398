"""The base of the lemma decoders."""

import torch
from allennlp.common import Registrable

from morph_allen.modules.decoder import Decoder
from morph_allen.modules.encoders.encoder import EncodedWords
from morph_allen.modules.token_embedders.embedder import Tensors
from morph_allen.morphology.inventory import Inventory


class LemmaDecoder(Decoder, Registrable):
    """A constructor may ask for `inventory`, `context_dim` and `spelling_dim`, which the model supplies.

    `alphabet` is "characters", "edits" or "edits_and_endings". Without `needs_context`, a lemma depends on form and
    bundle alone, so the decoder trains on distinct words and its results are cached.
    """

    alphabet = "characters"
    needs_context = False

    def __init__(self, inventory: Inventory, teacher_forcing: float = 1.0, label_smoothing: float = 0.0) -> None:
        super().__init__(teacher_forcing, label_smoothing)
        self.inventory = inventory

    @property
    def words_a_pass(self) -> int | None:
        """How many words of like length are trained on together, for a decoder that would spend its time on padding."""
        return None

    def start(self, inputs: Tensors, words: EncodedWords | None) -> Tensors:
        """`inputs` holds `characters`, `capitals`, `lengths`, `labels` and `treebanks`, a row for each word."""
        raise NotImplementedError


class BundleEncoder(torch.nn.Module):
    """One feed-forward layer over the set of a bundle's features, whatever their order (Malaviya et al. 2019)."""

    def __init__(self, inventory: Inventory, output_dim: int) -> None:
        super().__init__()
        self._labels = torch.nn.Embedding(1 + len(inventory.labels), output_dim, padding_idx=0)
        self._bias = torch.nn.Parameter(torch.zeros(output_dim))
        with torch.no_grad():
            self._labels.weight *= 0.3

    def forward(self, labels: torch.Tensor) -> torch.Tensor:
        # shape: (num_words, output_dim)
        return torch.tanh(self._labels(labels).sum(1) + self._bias)
