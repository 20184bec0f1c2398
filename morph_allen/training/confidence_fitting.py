"""Fits the confidence to the dev set."""

from dataclasses import asdict
from typing import Any

import numpy as np
from allennlp.training import TrainerCallback

from morph_allen.decoding.calibration import Calibration, Evidence
from morph_allen.models.morph_model import MorphModel
from morph_allen.morphology.forms import normalised
from morph_allen.morphology.treebank import Example
from morph_allen.network.batching import chunks


def calibrate(model: MorphModel, dev: list[Example]) -> None:
    analyzer = model.eval().analyzer
    words, evidence = [], []
    for chunk in chunks((example.forms for example in dev), 16_000):
        if found := analyzer.analyze_flat([form for forms in chunk for form in forms], list(map(len, chunk))):
            words += found.words
            evidence.append(found.evidence)
    bundle_right, lemma_right = np.full((2, len(words)), np.nan)
    gold = [pair for example in dev for pair in zip(example.bundles, example.lemmas, strict=True)]
    for position, (word, (bundle, lemma)) in enumerate(zip(words, gold, strict=True)):
        if bundle is not None and model.tag_decoder:
            bundle_right[position] = analyzer.scheme.tags(bundle)[:2] == (word.features, word.upos)
        if lemma is not None:
            lemma_right[position] = len(set(normalised([lemma, word.lemma]))) == 1
    joined = Evidence(*map(np.concatenate, zip(*evidence, strict=True)))
    model.manifest.calibration = Calibration.fit(joined, bundle_right, lemma_right)


class EarlyCalibration(TrainerCallback):
    """Calibrates after `last_epoch`, while the held-out sentences are still unseen."""

    def __init__(self, model: MorphModel, dev: list[Example], last_epoch: int) -> None:
        super().__init__(model.serialization_dir)
        self._model, self._dev, self._last_epoch = model, dev, last_epoch

    def on_epoch(self, trainer: Any, metrics: dict[str, Any], epoch: int, **kwargs: Any) -> None:
        if epoch == self._last_epoch:
            calibrate(self._model, self._dev)

    def state_dict(self) -> dict[str, Any]:
        return asdict(self._model.manifest.calibration)

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._model.manifest.calibration = Calibration(**state_dict)
