"""The Multi-Team tag decoder."""

import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp_models.generation.modules.decoder_nets import DecoderNet

from morph_allen.modules.decoder_nets import SymbolGenerator
from morph_allen.modules.encoders.encoder import EncodedWords
from morph_allen.modules.tag_decoders.tag_decoder import TagDecoder
from morph_allen.modules.token_embedders.embedder import Tensors
from morph_allen.morphology.alphabets import FeatureAlphabet
from morph_allen.morphology.inventory import Inventory


@TagDecoder.register("sequence")
class SequenceTagDecoder(TagDecoder):
    """Emits a bundle's features one by one, with any `DecoderNet` (Üstün et al. 2019, section 3.2)."""

    alphabet = "features"

    def __init__(
        self,
        inventory: Inventory,
        context_dim: int,
        spelling_dim: int,
        decoder_net: Lazy[DecoderNet],
        teacher_forcing: float = 1.0,
    ) -> None:
        super().__init__(teacher_forcing)
        if not spelling_dim:
            raise ConfigurationError("the 'sequence' tag decoder needs an encoder with a word_encoder.")
        net = decoder_net.construct(context_dim=context_dim, spelling_dim=spelling_dim)
        self.attends_to_sentence = getattr(net, "attends_to_sentence", False)
        self._generator = SymbolGenerator(net, FeatureAlphabet(inventory).size)

    def start(self, words: EncodedWords) -> Tensors:
        assert words.spelling is not None and words.spelling_mask is not None
        source, mask = words.spelling, words.spelling_mask
        if not self.attends_to_sentence and words.in_context.size(-1) == source.size(-1):
            # A net that knows only its source would otherwise see nothing of the sentence.
            source = source + words.in_context.unsqueeze(1)
        return self._generator.start(source, mask, words.tensors(), None)

    def step(self, state: Tensors, previous: torch.Tensor) -> tuple[torch.Tensor, Tensors]:
        return self._generator.step(state, previous)
