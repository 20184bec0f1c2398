"""Copying lemma decoders. They share their steps, and differ in how they read the form."""

import torch

from morph_allen.modules.decoder import IMPOSSIBLE
from morph_allen.modules.dropout import Dropout
from morph_allen.modules.encoders.bilstm import ResidualBiLstm
from morph_allen.modules.encoders.encoder import EncodedWords
from morph_allen.modules.lemma_decoders.ending_scores import EndingScores
from morph_allen.modules.lemma_decoders.lemma_decoder import BundleEncoder, LemmaDecoder
from morph_allen.modules.token_embedders.characters import CharacterEmbedding
from morph_allen.modules.token_embedders.embedder import Tensors
from morph_allen.morphology.alphabets import EDIT_ALPHABETS
from morph_allen.morphology.inventory import Inventory


class EditDecoder(LemmaDecoder):
    """Emits edit actions on the form, given its bundle. Moves point at the form's characters, so it can copy
    letters that it never saw, and needs a few steps for a word of any length.
    """

    def __init__(
        self,
        inventory: Inventory,
        embedding_dim: int,
        encoder_dim: int,
        hidden_dim: int,
        dropout: float,
        label_smoothing: float,
    ) -> None:
        super().__init__(inventory, label_smoothing=label_smoothing)
        alphabet = EDIT_ALPHABETS[self.alphabet](inventory)
        self._first_move = alphabet.first_move
        self._bundle_encoder = BundleEncoder(inventory, embedding_dim)
        self._treebanks = torch.nn.Embedding(len(inventory.treebanks), embedding_dim, padding_idx=0)
        self._actions = torch.nn.Embedding(self._first_move + 2, embedding_dim)
        self._cell = torch.nn.GRUCell(embedding_dim + encoder_dim, hidden_dim)
        self._queries = torch.nn.Linear(hidden_dim, 3 * encoder_dim)
        self._hidden = torch.nn.Linear(hidden_dim + encoder_dim, hidden_dim)
        self._output = torch.nn.Linear(hidden_dim, self._first_move)
        self._endings = EndingScores(alphabet, hidden_dim) if alphabet.endings else None
        self._dropout = Dropout(dropout)
        self._encoder_dim = encoder_dim

    def read(self, inputs: Tensors, bundle: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Returns a state for the point before each character and the end mark, and the first hidden state.

        Their shapes are (num_words, num_positions, encoder_dim) and (num_words, hidden_dim).
        """
        raise NotImplementedError

    def start(self, inputs: Tensors, words: EncodedWords | None) -> Tensors:
        lengths = inputs["lengths"]
        bundle = self._bundle_encoder(inputs["labels"]) + self._treebanks(inputs["treebanks"])
        source, hidden = self.read(inputs, bundle)
        return {"source": source, "lengths": lengths.clone(), "position": lengths * 0, "hidden": hidden}

    def step(self, state: Tensors, previous: torch.Tensor) -> tuple[torch.Tensor, Tensors]:
        source, lengths, move = state["source"], state["lengths"].unsqueeze(1), previous - self._first_move
        target = torch.div(move, 2, rounding_mode="trunc")
        position = torch.where(move >= 0, target, state["position"])
        action = torch.where(move >= 0, previous - 2 * target, previous)
        hidden = self._cell(torch.cat([self._actions(action), _at(source, position)], dim=-1), state["hidden"])
        output = self._dropout(hidden)

        # One score for attending to each position, one for copying to it and one for skipping to it.
        # shape: (num_words, 3, num_positions)
        scores = self._queries(output).reshape(-1, 3, self._encoder_dim) @ source.transpose(1, 2)
        positions = torch.arange(source.size(1), device=source.device)
        scores = scores + IMPOSSIBLE * (positions > lengths).to(scores.dtype).unsqueeze(1)
        attended = (scores[:, :1].softmax(-1) @ source).flatten(1)
        # shape: (num_words, 2, num_positions)
        moves = scores[:, 1:] + IMPOSSIBLE * (positions <= position.unsqueeze(1)).to(scores.dtype).unsqueeze(1)
        features = self._hidden(torch.cat([output, attended], dim=-1)).relu()
        # shape: (num_words, first_move)
        others = (
            self._endings(features, moves[:, 0], lengths, self._output) if self._endings else self._output(features)
        )
        return torch.cat([others, moves.transpose(1, 2).flatten(1)], dim=-1), {"position": position, "hidden": hidden}


@LemmaDecoder.register("edits")
class RecurrentEditDecoder(EditDecoder):
    """Reads the form with a BiLSTM, and spells out every edit."""

    alphabet = "edits"

    def __init__(
        self,
        inventory: Inventory,
        embedding_dim: int,
        encoder_dim: int,
        hidden_dim: int,
        dropout: float = 0.0,
        character_dropout: float = 0.0,
        label_smoothing: float = 0.0,
    ) -> None:
        super().__init__(inventory, embedding_dim, encoder_dim, hidden_dim, dropout, label_smoothing)
        self._characters = CharacterEmbedding(inventory, embedding_dim, character_dropout)
        self._to_characters = torch.nn.Linear(embedding_dim, embedding_dim)
        self._encoder = ResidualBiLstm(embedding_dim, encoder_dim // 2)
        self._initial = torch.nn.Linear(2 * encoder_dim + embedding_dim, hidden_dim)

    def read(self, inputs: Tensors, bundle: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        embedded = self._characters(inputs) + self._to_characters(bundle).unsqueeze(1)
        source = self._dropout(self._encoder(embedded, inputs["characters"] > 0).contiguous())
        summary = torch.cat([source[:, 0], _at(source, inputs["lengths"]), bundle], dim=-1)
        return source, torch.tanh(self._initial(summary))


def _at(source: torch.Tensor, positions: torch.Tensor) -> torch.Tensor:
    rows = torch.arange(source.size(0), device=source.device) * source.size(1) + positions
    return source.flatten(0, 1).index_select(0, rows)
