"""The lemma decoder of the `default` and `fast` recipes."""

import torch

from morph_allen.modules.lemma_decoders.edit_decoders import EditDecoder
from morph_allen.modules.lemma_decoders.lemma_decoder import LemmaDecoder
from morph_allen.modules.token_embedders.characters import CharacterEmbedding, windows
from morph_allen.modules.token_embedders.embedder import Tensors
from morph_allen.morphology.inventory import Inventory
from morph_allen.network.featuriser import PADDING

_FARTHEST = 15
_LAST_CHARACTERS = 8


@LemmaDecoder.register("window_edits")
class WindowEditDecoder(EditDecoder):
    """Reads the form through a window of `width` characters, and finishes most lemmas with one common ending.

    It is faster than `edits`, and a little less accurate.
    """

    alphabet = "edits_and_endings"

    def __init__(
        self,
        inventory: Inventory,
        character_dim: int,
        width: int,
        embedding_dim: int,
        encoder_dim: int,
        hidden_dim: int,
        dropout: float = 0.0,
        character_dropout: float = 0.0,
        label_smoothing: float = 0.0,
    ) -> None:
        super().__init__(inventory, embedding_dim, encoder_dim, hidden_dim, dropout, label_smoothing)
        self._characters = CharacterEmbedding(inventory, character_dim, character_dropout)
        self._from_start, self._to_end = (torch.nn.Embedding(_FARTHEST + 1, character_dim) for _ in range(2))
        self._filters = torch.nn.Linear((width + 1) * character_dim, encoder_dim, bias=False)
        self._to_filters = torch.nn.Linear(embedding_dim, encoder_dim)
        summary_dim = (_LAST_CHARACTERS + 1) * character_dim + embedding_dim + encoder_dim
        self._initial = torch.nn.Linear(summary_dim, hidden_dim)
        self._width = width

    def read(self, inputs: Tensors, bundle: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        embedded, lengths = self._characters(inputs), inputs["lengths"].unsqueeze(1)
        num_words, num_positions = inputs["characters"].shape
        positions = torch.arange(num_positions, device=lengths.device)
        places = self._from_start(positions.clamp(max=_FARTHEST)) + self._to_end(
            (lengths - positions).clamp(0, _FARTHEST)
        )
        # shape: (num_words, num_positions, (width + 1) * character_dim)
        seen = torch.cat([*windows(embedded, self._width // 2, (self._width - 1) // 2), places / 2], dim=-1)
        # shape: (num_words, num_positions, encoder_dim)
        source = (self._filters(seen) + self._to_filters(bundle).unsqueeze(1)).relu()
        inside = (inputs["characters"] != PADDING).unsqueeze(-1).to(source.dtype)
        strongest = self._dropout((source * inside).max(dim=1).values)

        # A short word's end mark stands in for the characters that it lacks. shape: (num_words, num_last)
        last = lengths - 1 - torch.arange(_LAST_CHARACTERS, device=lengths.device)
        last = torch.where(last < 0, lengths, last)
        rows = last + num_positions * torch.arange(num_words, device=lengths.device).unsqueeze(1)
        ending = torch.nn.functional.embedding(rows, embedded.flatten(0, 1)).flatten(1)
        summary = torch.cat([ending, embedded[:, 0], bundle, strongest], dim=-1)
        return self._dropout(source), torch.tanh(self._initial(summary))
