"""The Analyzer's network protocol, answered by the torch modules."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch

from morph_allen.archive.manifest import Manifest
from morph_allen.decoding.lemmatizer import Lemmatizer
from morph_allen.modules.decoder import Decoder
from morph_allen.modules.encoders.encoder import EncodedWords, Encoder, SentenceBatch
from morph_allen.modules.lemma_decoders.lemma_decoder import LemmaDecoder
from morph_allen.modules.tag_decoders.tag_decoder import TagDecoder
from morph_allen.modules.token_embedders.embedder import Tensors
from morph_allen.morphology.alphabets import LEMMA_ALPHABETS, TAG_ALPHABETS
from morph_allen.morphology.schemes import EMPTY_BUNDLE, Bundle
from morph_allen.network.arrays import numbered_distinct
from morph_allen.network.featuriser import Arrays, Featuriser, sentence_layout
from morph_allen.network.protocol import State


class TorchNetwork:
    """Turns strings into tensors for the modules. Training uses `encoded` and `lemma_state`, with gradients."""

    def __init__(
        self, manifest: Manifest, encoder: Encoder | None, tags: TagDecoder | None, lemmas: LemmaDecoder | None
    ) -> None:
        self.inventory = inventory = manifest.inventory
        self.encoder, self.tag_decoder, self.lemma_decoder = encoder, tags, lemmas
        self.tag_alphabet = TAG_ALPHABETS[tags.alphabet](inventory) if tags else None
        self.lemma_alphabet = LEMMA_ALPHABETS[lemmas.alphabet](lemmas.inventory) if lemmas else None
        self.lemmas_need_context = bool(lemmas and lemmas.needs_context)
        self.featuriser = self._lemma_featuriser = Featuriser(inventory)
        if lemmas and lemmas.inventory is not inventory:
            self._lemma_featuriser = Featuriser(lemmas.inventory)
        self.transformer = next((own.onnx for own in getattr(encoder, "onnx_transformer", {}).values()), None)
        self._decoders = [decoder for decoder in (tags, lemmas) if decoder]
        self._lemmatizer = None
        if encoder and any(getattr(module, "reads_lemmas", False) for module in encoder.modules()):
            self._lemmatizer = Lemmatizer(self, manifest.lexicons[0], manifest.settings, treebank=0)

    def forget_lemmas(self) -> None:
        """The lemmas that the encoder reads are cached, and must not outlive the weights that made them."""
        decoder = self.lemma_decoder
        if self._lemmatizer and decoder and any(parameter.requires_grad for parameter in decoder.parameters()):
            self._lemmatizer.forget()

    @property
    def batch_scale(self) -> int:
        """A GPU spends most of a small batch's time waiting for Python."""
        return 8 if next(self._decoders[0].parameters()).is_cuda else 1

    def tensors(self, arrays: Arrays) -> Tensors:
        device = next(self._decoders[0].parameters()).device
        return {name: torch.from_numpy(array).to(device, non_blocking=True) for name, array in arrays.items()}

    def sentence_batch(
        self, sentences: list[list[str]], treebanks: Sequence[int], clues: np.ndarray | None = None
    ) -> SentenceBatch:
        forms, rows = numbered_distinct(chain.from_iterable(sentences))
        layout = sentence_layout(sentences, rows, clues=clues) | {
            "sentence_treebanks": np.array(treebanks, dtype=np.int64)
        }
        lemmas = None
        if self._lemmatizer:
            found = dict(zip(forms, self._predicted_lemmas(self._lemmatizer, forms), strict=True))
            lemmas = [[found[form] for form in sentence] for sentence in sentences]
        return SentenceBatch(sentences, self.tensors(self.featuriser.forms(forms)), self.tensors(layout), lemmas)

    def _predicted_lemmas(self, lemmatizer: Lemmatizer, forms: list[str]) -> np.ndarray:
        """Without dropout, even in training, since they are to be the lemmas that the encoder meets in use."""
        decoder = self.lemma_decoder
        if decoder is None or not decoder.training:
            return lemmatizer(forms, [EMPTY_BUNDLE] * len(forms)).best
        self.forget_lemmas()
        decoder.eval()
        try:
            return self._predicted_lemmas(lemmatizer, forms)
        finally:
            decoder.train()

    def encoded(
        self, sentences: list[list[str]], treebanks: Sequence[int], clues: np.ndarray | None = None
    ) -> EncodedWords | None:
        if self.encoder is None:
            return None
        with_sentences = any(decoder.attends_to_sentence for decoder in self._decoders)
        return self.encoder(self.sentence_batch(sentences, treebanks, clues), with_sentences)

    def lemma_state(
        self, forms: list[str], bundles: list[Bundle], treebanks: list[int], words: EncodedWords | None
    ) -> Tensors:
        assert self.lemma_decoder is not None
        return self.lemma_decoder.start(
            self.tensors(self._lemma_featuriser.lemma_inputs(forms, bundles, treebanks)), words
        )

    @torch.no_grad()
    def encode(self, sentences: list[list[str]], treebank: int, clues: np.ndarray | None = None) -> State:
        words = self.encoded(sentences, [treebank] * len(sentences), clues)
        return words.tensors() if words else {}

    @torch.no_grad()
    def start_tags(self, words: State) -> State:
        assert self.tag_decoder is not None
        return self.tag_decoder.start(EncodedWords(**words))

    def tag_step(self, state: State, previous: np.ndarray) -> tuple[np.ndarray, State]:
        return self._step(self.tag_decoder, state, previous)

    @torch.no_grad()
    def start_lemmas(self, forms: list[str], bundles: list[Bundle], treebank: int, words: State | None) -> State:
        return self.lemma_state(forms, bundles, [treebank] * len(forms), EncodedWords(**words) if words else None)

    def lemma_step(self, state: State, previous: np.ndarray) -> tuple[np.ndarray, State]:
        return self._step(self.lemma_decoder, state, previous)

    @torch.no_grad()
    def _step(self, decoder: Decoder | None, state: State, previous: np.ndarray) -> tuple[np.ndarray, State]:
        assert decoder is not None
        scores, changed = decoder.step(state, self.tensors({"previous": previous})["previous"])
        return scores.float().log_softmax(-1).cpu().numpy(), state | changed
