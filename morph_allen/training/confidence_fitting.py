"""Fits the confidence to the dev set."""

import sys
from dataclasses import asdict
from typing import Any

import numpy as np
from allennlp.training.callbacks import ShouldValidateCallback

from morph_allen.analysis.analyzer import Analyzer
from morph_allen.dataset_readers.schedule import Schedule
from morph_allen.decoding.calibration import Calibration
from morph_allen.models.morph_model import MorphModel
from morph_allen.morphology.forms import normalised
from morph_allen.morphology.treebank import Example
from morph_allen.network.arrays import joined
from morph_allen.network.batching import chunks


def fitted_calibration(analyzer: Analyzer, dev: list[Example]) -> Calibration:
    words, evidence = [], []
    for chunk in chunks((example.forms for example in dev), 16_000):
        if found := analyzer.analyze_flat([form for forms in chunk for form in forms], list(map(len, chunk))):
            words += found.words
            evidence.append(found.evidence)
    bundle_right, lemma_right = np.full((2, len(words)), np.nan)
    gold = [pair for example in dev for pair in zip(example.bundles, example.lemmas, strict=True)]
    for position, (word, (bundle, lemma)) in enumerate(zip(words, gold, strict=True)):
        if bundle is not None and analyzer.network.tag_alphabet:
            tags = analyzer.scheme.tags(bundle)
            # A treebank's own tag counts only where it stands in for the universal one.
            bundle_right[position] = (tags.features, tags.upos or tags.xpos) == (word.features, word.upos or word.xpos)
        if lemma is not None:
            lemma_right[position] = len(set(normalised([lemma, word.lemma]))) == 1
    return Calibration.fit(joined(evidence), bundle_right, lemma_right)


class LastValidation(ShouldValidateCallback):
    """Ends validation before the held-out sentences join training, and calibrates while they are still unseen."""

    def __init__(self, model: MorphModel, held_out: list[Example], schedule: Schedule) -> None:
        super().__init__(model.serialization_dir, validation_start=sys.maxsize)
        self._model, self._held_out, self._schedule = model, held_out, schedule
        self.calibration: Calibration | None = None

    def on_start(self, trainer: Any, **kwargs: Any) -> None:
        if self.calibration:
            super().on_start(trainer, **kwargs)

    def on_epoch(self, trainer: Any, metrics: dict[str, Any], epoch: int, **kwargs: Any) -> None:
        if self._schedule.trains_on_held_out(epoch + 1):
            self.calibration = self.calibration or fitted_calibration(self._model.eval().analyzer, self._held_out)
            super().on_epoch(trainer, metrics, epoch, **kwargs)

    def state_dict(self) -> dict[str, Any]:
        return asdict(self.calibration) if self.calibration else {}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.calibration = Calibration(**state_dict) if state_dict else None
