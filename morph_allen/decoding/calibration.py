"""Turns the decoders' probabilities into the chance that an analysis is right.

That chance is the product of two logistic regressions: for the bundle, and for the lemma given a right bundle.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

# With these weights, the confidence is the product of the decoders' own probabilities.
_UNFITTED = [1.0, 0.0, 0.0, 0.0, 0.0, 0.0]
_PULL_TO_UNFITTED = 2.0


class Evidence(NamedTuple):
    """One value a word."""

    bundle_probability: np.ndarray
    lemma_probability: np.ndarray
    seen_form: np.ndarray
    in_lexicon: np.ndarray
    known_lemma: np.ndarray

    def inputs(self, probability: np.ndarray) -> np.ndarray:
        probability = probability.clip(1e-4, 1 - 1e-4)
        odds = np.log(probability / (1 - probability))
        columns = [odds, np.ones_like(odds), self.seen_form, self.in_lexicon, self.known_lemma, odds * self.seen_form]
        return np.array(columns).T


@dataclass
class Calibration:
    bundle_weights: list[float] = field(default_factory=_UNFITTED.copy)
    lemma_weights: list[float] = field(default_factory=_UNFITTED.copy)

    @classmethod
    def fit(cls, evidence: Evidence, bundle_right: np.ndarray, lemma_right: np.ndarray) -> "Calibration":
        """The two arrays hold 1, 0, or NaN where there is no gold value."""
        lemma_right = np.where(bundle_right == 0, np.nan, lemma_right)
        return cls(
            _regress(evidence.inputs(evidence.bundle_probability), bundle_right),
            _regress(evidence.inputs(evidence.lemma_probability), lemma_right),
        )

    def bundle_confidence(self, evidence: Evidence) -> np.ndarray:
        return _sigmoid(evidence.inputs(evidence.bundle_probability) @ self.bundle_weights)

    def lemma_confidence(self, evidence: Evidence) -> np.ndarray:
        return _sigmoid(evidence.inputs(evidence.lemma_probability) @ self.lemma_weights)


def _sigmoid(values: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(values / 2)


def _regress(inputs: np.ndarray, right: np.ndarray) -> list[float]:
    inputs, right = inputs[~np.isnan(right)], right[~np.isnan(right)]
    weights, pull = np.array(_UNFITTED), _PULL_TO_UNFITTED * np.eye(len(_UNFITTED))
    # A bound on the curvature in place of Newton's own: slower, but it cannot overshoot.
    inverse_curvature = np.linalg.inv(inputs.T @ inputs / 4 + pull)
    for _ in range(1000):
        weights -= inverse_curvature @ (inputs.T @ (_sigmoid(inputs @ weights) - right) + pull @ (weights - _UNFITTED))
    return weights.tolist()
