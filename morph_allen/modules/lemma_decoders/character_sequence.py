"""The lemma decoders of both papers."""

from collections.abc import Sequence

import numpy as np
import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp_models.generation.modules.decoder_nets import DecoderNet

from morph_allen.modules.decoder import padded
from morph_allen.modules.decoder_nets import SymbolGenerator
from morph_allen.modules.encoders.encoder import EncodedWords
from morph_allen.modules.lemma_decoders.lemma_decoder import BundleEncoder, LemmaDecoder
from morph_allen.modules.token_embedders.characters import SpellingEncoder
from morph_allen.modules.token_embedders.embedder import Tensors
from morph_allen.morphology.alphabets import CharacterAlphabet
from morph_allen.morphology.inventory import Inventory

_WORDS_A_PASS = 64


@LemmaDecoder.register("sequence")
class SequenceLemmaDecoder(LemmaDecoder):
    """Spells the lemma with any `DecoderNet`.

    It reads the shared encoder (Üstün et al. 2019, section 3.3) or, given a `word_encoder` of its own, the word
    alone (Shadikhodjaev and Lee 2019, section 3.1). With `tag_dim`, the bundle takes that much of the net's input.
    With `share_embeddings`, one table serves the form's characters, the lemma's and the output, which makes
    copying easy to learn.
    """

    def __init__(
        self,
        inventory: Inventory,
        context_dim: int,
        spelling_dim: int,
        decoder_net: Lazy[DecoderNet],
        word_encoder: SpellingEncoder | None = None,
        tag_dim: int = 0,
        share_embeddings: bool = False,
        teacher_forcing: float = 1.0,
        label_smoothing: float = 0.0,
    ) -> None:
        super().__init__(inventory, teacher_forcing, label_smoothing)
        if not spelling_dim and not word_encoder:
            raise ConfigurationError("the 'sequence' lemma decoder needs a word_encoder, here or in the encoder.")
        self.needs_context = word_encoder is None
        self._word_encoder = word_encoder
        self._bundle_encoder = BundleEncoder(inventory, tag_dim) if tag_dim else None
        net = decoder_net.construct(context_dim=context_dim, spelling_dim=spelling_dim)
        self.attends_to_sentence = getattr(net, "attends_to_sentence", False)
        if share_embeddings and (tag_dim or not word_encoder):
            raise ConfigurationError("share_embeddings needs the decoder's own word_encoder, and no tag_dim.")
        table = word_encoder.embedding.alphabet if share_embeddings and word_encoder else None
        self._generator = SymbolGenerator(net, CharacterAlphabet(inventory).size, tag_dim, table)

    @property
    def words_a_pass(self) -> int | None:
        is_on_cpu = not next(self.parameters()).is_cuda
        return _WORDS_A_PASS if self._generator.net.decodes_parallel and is_on_cpu else None

    def start(self, inputs: Tensors, words: EncodedWords | None) -> Tensors:
        bundles = self._bundle_encoder(inputs["labels"]) if self._bundle_encoder else None
        if self._word_encoder:
            source, mask = self._word_encoder(inputs)
            return self._generator.start(source, mask, {}, bundles)
        assert words is not None
        encoded = words.tensors()
        return self._generator.start(encoded["spelling"], encoded["spelling_mask"], encoded, bundles)

    def step(self, state: Tensors, previous: torch.Tensor) -> tuple[torch.Tensor, Tensors]:
        return self._generator.step(state, previous)

    def loss(self, state: Tensors, targets: Sequence[list[int]]) -> tuple[torch.Tensor, torch.Tensor]:
        if self.teacher_forcing < 1 or not self._generator.net.decodes_parallel:
            return super().loss(state, targets)
        gold, lengths = padded(targets, state["source_mask"].device)
        # shape: (num_words, num_steps, num_symbols)
        scores, _ = self._generator.scores(state, torch.nn.functional.pad(gold[:, :-1], (1, 0)))
        inside = torch.from_numpy(np.flatnonzero(np.arange(gold.size(1)) < lengths[:, None]))
        inside = inside.to(gold.device, non_blocking=True)
        return self.symbol_loss(scores.flatten(0, 1).index_select(0, inside), gold.flatten()[inside]), scores.argmax(-1)
