"""A lemma decoder with exact hard attention, which the Multi-Team paper proposes as future work."""

import torch
from allennlp.modules.attention import BilinearAttention

from morph_allen.modules.decoder import IMPOSSIBLE
from morph_allen.modules.dropout import Dropout
from morph_allen.modules.encoders.encoder import EncodedWords
from morph_allen.modules.lemma_decoders.lemma_decoder import BundleEncoder, LemmaDecoder
from morph_allen.modules.token_embedders.embedder import Tensors
from morph_allen.morphology.alphabets import CharacterAlphabet
from morph_allen.morphology.inventory import Inventory


@LemmaDecoder.register("hard_attention")
class HardAttentionLemmaDecoder(LemmaDecoder):
    """Each output character comes from one input character, and the choice is summed out (Wu et al. 2018)."""

    needs_context = True

    def __init__(
        self,
        inventory: Inventory,
        context_dim: int,
        spelling_dim: int,
        hidden_dim: int,
        embedding_dim: int,
        tag_dim: int,
        dropout: float = 0.0,
    ) -> None:
        super().__init__(inventory)
        num_symbols = CharacterAlphabet(inventory).size
        self._bundle_encoder = BundleEncoder(inventory, tag_dim)
        self._embedding = torch.nn.Embedding(num_symbols, embedding_dim)
        self._initial = torch.nn.Linear(context_dim + spelling_dim, hidden_dim)
        self._cell = torch.nn.GRUCell(embedding_dim + tag_dim, hidden_dim)
        self._alignment = BilinearAttention(hidden_dim, spelling_dim, normalize=False)
        self._from_character = torch.nn.Linear(spelling_dim, hidden_dim)
        self._from_hidden = torch.nn.Linear(hidden_dim, hidden_dim, bias=False)
        self._output = torch.nn.Linear(hidden_dim, num_symbols)
        self._dropout = Dropout(dropout)

    def start(self, inputs: Tensors, words: EncodedWords | None) -> Tensors:
        assert words is not None
        encoded = words.tensors()
        return {
            "hidden": torch.tanh(self._initial(torch.cat([words.in_context, encoded["spelled"]], dim=-1))),
            "bundle": self._bundle_encoder(inputs["labels"]),
            "spelling": encoded["spelling"],
            "projected": self._from_character(encoded["spelling"]),
            "mask": encoded["spelling_mask"],
        }

    def step(self, state: Tensors, previous: torch.Tensor) -> tuple[torch.Tensor, Tensors]:
        inputs = torch.cat([self._embedding(previous), state["bundle"]], dim=-1)
        hidden = self._cell(self._dropout(inputs), state["hidden"])
        # shape: (num_words, num_characters)
        alignment = self._alignment(hidden, state["spelling"]).masked_fill(~state["mask"], IMPOSSIBLE).log_softmax(-1)
        # shape: (num_words, num_characters, num_symbols)
        emission = self._output(torch.tanh(state["projected"] + self._from_hidden(self._dropout(hidden)).unsqueeze(1)))
        return (alignment.unsqueeze(-1) + emission.log_softmax(-1)).logsumexp(1), {"hidden": hidden}
