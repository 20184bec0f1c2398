"""The CBNU tagger's decoder."""

import torch
from allennlp.modules.attention import BilinearAttention
from allennlp.nn import util

from morph_allen.modules.dropout import Dropout
from morph_allen.modules.encoders.encoder import EncodedWords
from morph_allen.modules.tag_decoders.tag_decoder import TagDecoder
from morph_allen.morphology.inventory import Inventory


@TagDecoder.register("biaffine")
class BiaffineTagDecoder(TagDecoder):
    """The labeller of Dozat et al. (2017) without arcs (Shadikhodjaev and Lee 2019, section 3.2).

    Each word attends over its sentence with a biaffine score, and is classified together with that summary.
    """

    attends_to_sentence = True

    def __init__(self, inventory: Inventory, context_dim: int, hidden_dim: int, dropout: float = 0.0) -> None:
        super().__init__()
        self._word, self._other = (
            torch.nn.Sequential(torch.nn.Linear(context_dim, hidden_dim), torch.nn.LeakyReLU(0.1)) for _ in range(2)
        )
        # A constant 1 beside the word makes the bilinear score biaffine.
        self._attention = BilinearAttention(hidden_dim + 1, hidden_dim)
        self._dropout = Dropout(dropout)
        self._output = torch.nn.Linear(3 * hidden_dim, len(inventory.bundles))

    def forward(self, words: EncodedWords) -> torch.Tensor:
        # shape: (num_words, hidden_dim)
        word = self._word(words.in_context)
        # shape: (num_words, sentence_length, hidden_dim)
        others = self._other(words.sentence)
        weights = self._attention(torch.nn.functional.pad(word, (0, 1), value=1.0), others, words.sentence_mask)
        summary = util.weighted_sum(others, weights)
        return self._output(self._dropout(torch.cat([word, summary, word * summary], dim=-1)))
