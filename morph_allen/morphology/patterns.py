"""Tags that are known in part, and the bundles that fit them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from morph_allen.corpus.sentence import FEATS
from morph_allen.morphology.schemes import Bundle, Scheme, column_of, labels_of


class TagPattern(NamedTuple):
    """A fitting bundle has all of `labels`. With `all_features`, it has no other feature."""

    labels: Bundle
    all_features: bool = False


class BundleIndex:
    """Compares a pattern with all the known bundles at once. An answer has one value for each bundle."""

    def __init__(self, bundles: Sequence[Bundle], scheme: Scheme) -> None:
        self._scheme = scheme
        self._having: dict[str, np.ndarray] = {}
        for position, bundle in enumerate(bundles):
            for label in labels_of(bundle):
                if label not in self._having:
                    self._having[label] = np.zeros(len(bundles), dtype=bool)
                self._having[label][position] = True
        self._none = np.zeros(len(bundles), dtype=np.int64)
        self._num_features = np.array([len(scheme.tags(bundle).features) for bundle in bundles])

    def fitting(self, pattern: TagPattern) -> np.ndarray:
        fits = self._shared(pattern) == len(labels_of(pattern.labels))
        if pattern.all_features:
            fits &= self._num_features == len(self._scheme.tags(pattern.labels).features)
        return fits

    def nearest(self, pattern: TagPattern) -> np.ndarray:
        """The bundles that fit or, if none does, those that have the most of the pattern's labels."""
        fits, shared = self.fitting(pattern), self._shared(pattern)
        return fits if fits.any() else shared == shared.max()

    def merged(self, pattern: TagPattern, bundle: Bundle) -> Bundle:
        """The pattern's labels, and those of a known bundle that can stand beside them.

        Two labels that no known bundle has together, such as two cases, are taken to exclude each other.
        """
        given, own = labels_of(pattern.labels), labels_of(bundle)
        new = [label for label in given if label not in own]

        def clash(label: str, other: str) -> bool:
            if column_of(label) != column_of(other):
                return False
            if "=" in label:
                return label.partition("=")[0] == other.partition("=")[0]
            return (
                label in self._having and other in self._having and not any(self._having[label] & self._having[other])
            )

        return self._scheme.bundle(given + [label for label in own if not any(clash(label, other) for other in new)])

    def _shared(self, pattern: TagPattern) -> np.ndarray:
        return sum((self._having.get(label, self._none) for label in labels_of(pattern.labels)), self._none)


def with_given_features(pattern: TagPattern, bundle: Bundle, scheme: Scheme) -> Bundle:
    """The bundle as it is written out: where all the features were given, it gains none."""
    if not pattern.all_features:
        return bundle
    parts_of_speech = [label for label in labels_of(bundle) if column_of(label) != FEATS]
    return scheme.bundle([*parts_of_speech, *scheme.tags(pattern.labels).features])
