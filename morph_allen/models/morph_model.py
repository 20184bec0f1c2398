"""The one Model: an encoder, a tag decoder and a lemma decoder, each a registered part."""

import random
import zlib
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import torch
from allennlp.common import FromParams, Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.models import Model
from allennlp.nn import InitializerApplicator
from overrides import overrides

from morph_allen.analysis.analyzer import Analyzer
from morph_allen.analysis.annotation import annotate
from morph_allen.analysis.word import Word
from morph_allen.archive.manifest import Manifest
from morph_allen.archive.members import MANIFEST_NAME, SPLITTER_FOLDER
from morph_allen.corpus.sentence import LEMMA, Sentence
from morph_allen.decoding.settings import SearchSettings
from morph_allen.models.losses import gold_words, lemma_loss, sampled_for_lemmas, tag_loss
from morph_allen.models.torch_network import TorchNetwork
from morph_allen.modules.cheaper_parts import use_cheaper_parts
from morph_allen.modules.encoders.encoder import Encoder
from morph_allen.modules.lemma_decoders.lemma_decoder import LemmaDecoder
from morph_allen.modules.tag_decoders.tag_decoder import TagDecoder
from morph_allen.morphology.forms import clipped
from morph_allen.morphology.recasing import Recaser
from morph_allen.morphology.schemes import recognise
from morph_allen.morphology.treebank import Example, clues_of
from morph_allen.network.batching import WINDOW
from morph_allen.network.protocol import predicted_columns
from morph_allen.scoring.alignment import same_words
from morph_allen.scoring.metrics import Scorer


class SearchParams(SearchSettings, FromParams):
    """`SearchSettings`, as a config writes them."""


@Model.register("morph")
class MorphModel(Model):
    """Either decoder may be absent. The loss is the weighted sum of theirs, for each word.

    # Parameters

    manifest : `Manifest`
        Supplied by training. A stored model has it in `serialization_dir`.
    gold_tag_rate : `float`
        How often, in training, the lemma decoder reads the gold bundle and not the predicted one.
    frequent_lemma_damping : `float`
        A form seen n times trains a context-free lemma decoder with probability n ** -damping.
    synthetic_stem_rate : `float`
        How often such a decoder trains on a word with a made-up stem, which teaches it to copy.
    caseless_share : `float`
        The share of sentences that are ever put in small letters. A frozen transformer must read those twice.
    treebank : `str`, optional
        Whose conventions `allennlp predict` and `evaluate` follow. The target's by default.
    """

    default_predictor = "morph"

    def __init__(
        self,
        vocab: Vocabulary,
        serialization_dir: str,
        manifest: Manifest | None = None,
        encoder: Lazy[Encoder] | None = None,
        tag_decoder: Lazy[TagDecoder] | None = None,
        lemma_decoder: Lazy[LemmaDecoder] | None = None,
        search: SearchParams | None = None,
        tag_weight: float = 1.0,
        lemma_weight: float = 1.0,
        gold_tag_rate: float = 1.0,
        frequent_lemma_damping: float = 0.0,
        synthetic_stem_rate: float = 0.0,
        treebank: str | None = None,
        initializer: InitializerApplicator | None = None,
        caseless_share: float = 1.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, serialization_dir=serialization_dir, **kwargs)
        if manifest is None and not Path(serialization_dir, MANIFEST_NAME).exists():
            raise ConfigurationError("the 'morph' model needs `type: 'treebank'` at the top of its config.")
        self.manifest = replace(manifest or Manifest.read(serialization_dir), settings=search or SearchSettings())
        splitter = Path(serialization_dir, SPLITTER_FOLDER)
        stored = [path for path in splitter.rglob("*") if path.is_file()]
        self.splitter_files = {path.relative_to(splitter).as_posix(): path.read_bytes() for path in stored}
        inventory = self.manifest.inventory
        known: dict[str, Any] = {"inventory": inventory, "vocab": vocab, "serialization_dir": serialization_dir}
        self.encoder = encoder.construct(**known) if encoder else None
        known["context_dim"] = self.encoder.get_output_dim() if self.encoder else 0
        known["spelling_dim"] = self.encoder.get_spelling_dim() if self.encoder else 0
        has_tags = any(column != LEMMA for column in inventory.columns)
        self.tag_decoder = tag_decoder.construct(**known) if tag_decoder and has_tags else None
        self.lemma_decoder = lemma_decoder.construct(**known) if lemma_decoder and LEMMA in inventory.columns else None
        if not self.tag_decoder and not self.lemma_decoder:
            raise ConfigurationError("the model has no decoder for anything that the treebank annotates.")
        if not self.encoder and (self.tag_decoder or (self.lemma_decoder and self.lemma_decoder.needs_context)):
            raise ConfigurationError("these decoders need an encoder.")
        if initializer:
            initializer(self)
        use_cheaper_parts(self)

        self.network = TorchNetwork(self.manifest, self.encoder, self.tag_decoder, self.lemma_decoder)
        self._scorer = Scorer(inventory.scheme, predicted_columns(self.network, inventory))
        self._tag_weight, self._lemma_weight, self._gold_tag_rate = tag_weight, lemma_weight, gold_tag_rate
        counts = self.manifest.lexicons[0].form_counts() if frequent_lemma_damping else {}
        self._keep_rates = {form: count**-frequent_lemma_damping for form, count in counts.items()}
        self._synthetic_stem_rate = synthetic_stem_rate
        self._treebank, self._caseless_share = treebank, caseless_share
        self._recaser = Recaser(inventory.casing, self.manifest.lexicons[0])
        self._analyzer: Analyzer | None = None

    @property
    def analyzer(self) -> Analyzer:
        if self._analyzer is None:
            self._analyzer = Analyzer(self.network, self.manifest, self._treebank, splitter_files=self.splitter_files)
        return self._analyzer

    def use(self, manifest: Manifest, splitter_files: dict[str, bytes]) -> None:
        """Takes the finished manifest in place of the one that it was trained with."""
        self.manifest, self.splitter_files, self._analyzer = manifest, splitter_files, None

    def train(self, mode: bool = True) -> "MorphModel":
        self._analyzer = None  # Its caches hold the answers of earlier weights.
        self.network.forget_lemmas()
        return super().train(mode)

    @overrides(check_signature=False)
    def forward(self, examples: list[Example] | None = None, sentences: list[Sentence] | None = None) -> dict[str, Any]:
        """Gives the loss on `examples`. It analyses `sentences`, and scores the result against their annotation.

        A dev batch has both, and then the gaps of its examples are not scored.
        """
        outputs: dict[str, Any] = {} if examples is None else {"loss": self._loss(examples)}
        if sentences is not None:
            outputs["words"] = self._analysed(sentences, examples)
        return outputs

    @overrides(check_signature=False)
    def make_output_human_readable(self, output_dict: dict[str, Any]) -> dict[str, Any]:
        return output_dict | {"words": [[word.to_json() for word in words] for words in output_dict["words"]]}

    @overrides
    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        """The scores of what the model predicts. `mean_score` is the mean of lemma accuracy and feature F1."""
        if self.training:
            return {}
        scores = self._scorer.scores()
        of_tags = "feature_f1" if "feature_f1" in scores else "xpos_accuracy"
        if main := [scores[name] for name in ("lemma_accuracy", of_tags) if name in scores]:
            scores["mean_score"] = sum(main) / len(main)
        if reset:
            self._scorer.reset()
        return scores

    def _analysed(self, sentences: list[Sentence], examples: list[Example] | None) -> list[list[Word]]:
        recognise(sentences, "the file to be scored", expected=self.manifest.inventory.scheme)
        predicted = [sentence.copy() for sentence in sentences]
        analyses = annotate(self.analyzer, predicted)
        for position, stretch in enumerate(map(same_words, sentences, predicted)):
            if examples is None:
                self._scorer.add(stretch)
            else:
                has_lemma = (lemma is not None for lemma in examples[position].lemmas)
                has_bundle = (bundle is not None for bundle in examples[position].bundles)
                self._scorer.add_words(
                    list(compress(stretch.pairs, has_lemma)), list(compress(stretch.pairs, has_bundle))
                )
        return analyses

    def _as_read(self, example: Example) -> Example:
        """The sentence as the encoder is to read it: now and then in small letters, and marked if it is."""
        if example.clues is not None:
            return example
        rate, recaser = self.manifest.settings.caseless_rate, self._recaser
        if rate and self.training and (self._is_drawn(example, rate) or recaser.is_in_capitals(example.forms)):
            example = replace(example, forms=self.manifest.inventory.casing.lower_all(example.forms))
        is_caseless = bool(rate) and recaser.is_in_small_letters(example.forms)
        return replace(example, clues=np.full((len(example), 1), is_caseless, dtype=np.int64))

    def _is_drawn(self, example: Example, rate: float) -> bool:
        may_be_drawn = zlib.crc32(" ".join(example.forms).encode()) < self._caseless_share * 2**32
        return may_be_drawn and random.random() < rate / self._caseless_share

    def _loss(self, examples: list[Example]) -> torch.Tensor:
        examples = [window for example in examples for window in example.windows(WINDOW)]
        words, network = gold_words(examples), self.network
        num_words = len(words)
        examples = list(map(self._as_read, examples))
        encoded = network.encoded(
            [clipped(e.forms) for e in examples], [e.treebank for e in examples], clues_of(examples)
        )
        # Backpropagation needs a tensor even from a batch that is all gaps.
        loss = torch.zeros((), device=next(self.parameters()).device, requires_grad=True)
        if self.tag_decoder and encoded:
            tags, words = tag_loss(network, words, encoded, self._gold_tag_rate if self.training else 1.0)
            loss = loss + self._tag_weight * tags
        if self.lemma_decoder and any(parameter.requires_grad for parameter in self.lemma_decoder.parameters()):
            if not self.lemma_decoder.needs_context:
                chances = (self._keep_rates, self._synthetic_stem_rate) if self.training else ({}, 0.0)
                words = sampled_for_lemmas(words, *chances)
            loss = loss + self._lemma_weight * lemma_loss(network, words, encoded)
        return loss / num_words
