"""The Multi-Team decoder as an allennlp-models `DecoderNet`, and the glue that runs any such net."""

from collections.abc import Callable

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.modules import Attention
from allennlp.nn import util
from allennlp_models.generation.modules.decoder_nets import DecoderNet

from morph_allen.modules.dropout import Dropout
from morph_allen.modules.token_embedders.embedder import Tensors


@Attention.register("additive_on_keys")
class AdditiveAttentionOnKeys(Attention):
    """Bahdanau attention over a matrix that is already projected, so that no step projects it again."""

    def __init__(self, vector_dim: int, key_dim: int) -> None:
        super().__init__()
        self._query = torch.nn.Linear(vector_dim, key_dim)
        self._score = torch.nn.Linear(key_dim, 1, bias=False)

    def _forward_internal(self, vector: torch.Tensor, matrix: torch.Tensor) -> torch.Tensor:
        return self._score(torch.tanh(self._query(vector).unsqueeze(1) + matrix)).squeeze(-1)


@DecoderNet.register("multi_team")
class MultiTeamDecoderNet(DecoderNet):
    """Two GRU layers with attention over the word's characters (Üstün et al. 2019, sections 3.2 and 3.3).

    The layers start from the word in context and from its spelling. With `sentence_attention`, each step first
    attends over the sentence, projected to `key_dim`.
    """

    def __init__(
        self,
        context_dim: int,
        spelling_dim: int,
        decoding_dim: int,
        target_embedding_dim: int,
        character_attention: Attention,
        sentence_attention: Attention | None = None,
        key_dim: int = 128,
        dropout: float = 0.0,
    ) -> None:
        super().__init__(decoding_dim, target_embedding_dim, decodes_parallel=False)
        if not context_dim == spelling_dim == decoding_dim:
            sizes = f"{context_dim} and {spelling_dim}"
            raise ConfigurationError(f"decoding_dim is {decoding_dim}, but the encoder's states have sizes {sizes}.")
        self.attends_to_sentence = sentence_attention is not None
        self._character_attention = character_attention
        self._sentence_attention = sentence_attention
        if sentence_attention:
            self._keys = torch.nn.Linear(context_dim, key_dim, bias=False)
            self._with_sentence = torch.nn.Linear(context_dim + decoding_dim, target_embedding_dim)
        self._lower = torch.nn.GRUCell(target_embedding_dim * (1 + self.attends_to_sentence), decoding_dim)
        self._upper = torch.nn.GRUCell(decoding_dim, decoding_dim)
        self._with_characters = torch.nn.Linear(spelling_dim + decoding_dim, decoding_dim)
        self._dropout = Dropout(dropout)

    def init_decoder_state(self, encoder_out: Tensors) -> Tensors:
        state = {"lower": encoder_out["in_context"].relu(), "upper": encoder_out["spelled"].relu()}
        if self.attends_to_sentence:
            sentence = encoder_out["sentence"]
            state |= {"sentence": sentence, "keys": self._keys(sentence), "sentence_mask": encoder_out["sentence_mask"]}
        return state

    def forward(
        self,
        previous_state: Tensors,
        encoder_outputs: torch.Tensor,
        source_mask: torch.Tensor,
        previous_steps_predictions: torch.Tensor,
        previous_steps_mask: torch.Tensor | None = None,
    ) -> tuple[Tensors, torch.Tensor]:
        state, changed = previous_state, {}
        inputs = previous_steps_predictions[:, -1]
        if self._sentence_attention:
            # shape: (num_words, sentence_length)
            changed["sentence_attention"] = self._sentence_attention(
                state["upper"], state["keys"], state["sentence_mask"]
            )
            summary = util.weighted_sum(state["sentence"], changed["sentence_attention"])
            inputs = torch.cat([inputs, self._with_sentence(torch.cat([summary, state["upper"]], dim=-1))], dim=-1)
        changed["lower"] = self._lower(self._dropout(inputs), state["lower"])
        changed["upper"] = self._upper(self._dropout(changed["lower"]), state["upper"])
        # shape: (num_words, num_characters)
        changed["character_attention"] = self._character_attention(changed["upper"], encoder_outputs, source_mask)
        summary = util.weighted_sum(encoder_outputs, changed["character_attention"])
        return changed, self._dropout(torch.tanh(self._with_characters(torch.cat([summary, changed["upper"]], dim=-1))))


class SymbolGenerator(torch.nn.Module):
    """Runs a `DecoderNet` over a word's characters, and scores an alphabet's symbols with its output.

    A `condition` of size `condition_dim` is set beside each symbol's embedding, within the net's input size.
    `shared_table` returns unit-scale vectors to use for both the symbols' embeddings and their scores.
    """

    def __init__(
        self,
        net: DecoderNet,
        num_symbols: int,
        condition_dim: int = 0,
        shared_table: Callable[[], torch.Tensor] | None = None,
    ) -> None:
        super().__init__()
        self.net = net
        self._shared_table = shared_table
        if shared_table:
            return
        self._embedding = torch.nn.Embedding(num_symbols, net.target_embedding_dim - condition_dim)
        self._output = torch.nn.Linear(net.get_output_dim(), num_symbols)
        if net.decodes_parallel:  # Such a net scales its input up by the root of its size.
            torch.nn.init.normal_(self._embedding.weight, std=net.target_embedding_dim**-0.5)

    def start(
        self, source: torch.Tensor, mask: torch.Tensor, words: Tensors, condition: torch.Tensor | None
    ) -> Tensors:
        state = {"encoder_outputs": source, "source_mask": mask}
        state |= self.net.init_decoder_state(state | words)
        return state if condition is None else state | {"condition": condition}

    def step(self, state: Tensors, previous: torch.Tensor) -> tuple[torch.Tensor, Tensors]:
        # shape: (num_words, num_steps)
        symbols = previous.unsqueeze(1)
        if not self.net.decodes_parallel:
            return self.scores(state, symbols)
        if "symbols" in state:
            symbols = torch.cat([state["symbols"], symbols], dim=1)
        scores, changed = self.scores(state, symbols)
        return scores[:, -1], changed | {"symbols": symbols}

    def scores(self, state: Tensors, symbols: torch.Tensor) -> tuple[torch.Tensor, Tensors]:
        """Scores after the last symbol or, from a net that decodes in parallel, after each one."""
        table = self._shared_table() * self.net.target_embedding_dim**-0.5 if self._shared_table else None
        embedded = self._embedding(symbols) if table is None else torch.nn.functional.embedding(symbols, table)
        if "condition" in state:
            embedded = torch.cat([embedded, state["condition"].unsqueeze(1).expand(-1, symbols.size(1), -1)], dim=-1)
        changed, output = self.net(state, state["encoder_outputs"], state["source_mask"], embedded)
        return self._output(output) if table is None else output @ table.T, changed
