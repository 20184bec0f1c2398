"""Embedders that read a word's characters."""

import torch
from allennlp.common import FromParams
from allennlp.modules import Seq2SeqEncoder, TokenEmbedder
from allennlp.nn import util

from morph_allen.modules.token_embedders.embedder import FormEmbedder, Tensors, dropped
from morph_allen.morphology.inventory import Inventory
from morph_allen.network.featuriser import END_OF_WORD, FIRST_CHARACTER, PADDING, UNKNOWN_CHARACTER


class CharacterEmbedding(torch.nn.Module):
    """A letter's vector plus one for being a capital. Training turns some letters into the unknown one."""

    _alphabet: torch.Tensor

    def __init__(self, inventory: Inventory, embedding_dim: int, dropout: float = 0.0) -> None:
        super().__init__()
        self._letters = torch.nn.Embedding(FIRST_CHARACTER + len(inventory.characters), embedding_dim, PADDING)
        self._capitals = torch.nn.Embedding(2, embedding_dim, padding_idx=0)
        self._dropout = dropout
        ids = {character: index for index, character in enumerate(inventory.characters, FIRST_CHARACTER)}
        letters = [ids.get(inventory.casing.lower(character), index) for character, index in ids.items()]
        capitals = [letter != index for letter, index in zip(letters, ids.values(), strict=True)]
        self.register_buffer("_alphabet", torch.tensor([[END_OF_WORD, *letters], [0, *capitals]]), persistent=False)

    def alphabet(self) -> torch.Tensor:
        """The vectors of the end mark and of each character of the inventory."""
        return self._letters(self._alphabet[0]) + self._capitals(self._alphabet[1])

    def forward(self, forms: Tensors) -> torch.Tensor:
        characters = forms["characters"]
        if self.training and self._dropout:
            characters = dropped(characters, self._dropout * (characters >= FIRST_CHARACTER), UNKNOWN_CHARACTER)
        # shape: (num_forms, num_characters, embedding_dim), and zero on padding
        return self._letters(characters) + self._capitals(forms["capitals"])


def windows(embedded: torch.Tensor, before: int, after: int) -> list[torch.Tensor]:
    """Shifted copies of the characters' vectors: from `before` places back to `after` ahead, and zero outside."""
    zero, reach = torch.zeros_like(embedded[:, :1]), before + after
    padded = torch.cat([zero] * before + [embedded] + [zero] * after, dim=1)
    return [padded[:, at : at - reach or None] for at in range(reach + 1)]


class SpellingEncoder(torch.nn.Module, FromParams):
    """A state for each character of a word, and for its end mark."""

    def __init__(self, inventory: Inventory, encoder: Seq2SeqEncoder, character_dropout: float = 0.0) -> None:
        super().__init__()
        self.embedding = CharacterEmbedding(inventory, encoder.get_input_dim(), character_dropout)
        self._encoder = encoder

    def get_output_dim(self) -> int:
        return self._encoder.get_output_dim()

    def forward(self, forms: Tensors) -> tuple[torch.Tensor, torch.Tensor]:
        """Returns states of shape (num_forms, num_characters, dim), and their mask."""
        mask = forms["characters"] != PADDING
        return self._encoder(self.embedding(forms), mask), mask

    def final_states(self, states: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        return util.get_final_encoder_states(states, mask, self._encoder.is_bidirectional())


@TokenEmbedder.register("character_cnn")
class CharacterCnn(FormEmbedder):
    """The strongest response of each filter anywhere in the word."""

    def __init__(
        self, inventory: Inventory, embedding_dim: int, num_filters: int, width: int = 3, character_dropout: float = 0.0
    ) -> None:
        super().__init__()
        self._embedding = CharacterEmbedding(inventory, embedding_dim, character_dropout)
        self._filters = torch.nn.Linear(width * embedding_dim, num_filters)
        self._width = width

    def get_output_dim(self) -> int:
        return self._filters.out_features

    def forward(self, forms: Tensors) -> torch.Tensor:
        embedded = self._embedding(forms)
        # shape: (num_forms, num_characters, width * embedding_dim)
        seen = torch.cat(windows(embedded, self._width - 1, 0), dim=-1)
        inside = (forms["characters"] != PADDING).unsqueeze(-1).to(embedded.dtype)
        return (self._filters(seen) * inside).max(dim=1).values.relu()


@TokenEmbedder.register("character_attention")
class CharacterAttention(FormEmbedder):
    """An attention-weighted sum of the character states (Cao and Rei 2016), as in the CBNU tagger."""

    def __init__(self, inventory: Inventory, encoder: Seq2SeqEncoder, character_dropout: float = 0.0) -> None:
        super().__init__()
        self._spelling = SpellingEncoder(inventory, encoder, character_dropout)
        self._score = torch.nn.Linear(encoder.get_output_dim(), 1, bias=False)
        self._output = torch.nn.Linear(2 * encoder.get_output_dim(), encoder.get_output_dim())

    def get_output_dim(self) -> int:
        return self._output.out_features

    def forward(self, forms: Tensors) -> torch.Tensor:
        states, mask = self._spelling(forms)
        weights = util.masked_softmax(self._score(states).squeeze(-1), mask, memory_efficient=True)
        summary = [util.weighted_sum(states, weights), self._spelling.final_states(states, mask)]
        return self._output(torch.cat(summary, dim=-1))
