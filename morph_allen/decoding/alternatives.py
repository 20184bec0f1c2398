"""Ranks the analyses that the search found beside each word's best."""

from itertools import chain
from typing import NamedTuple

import numpy as np

from morph_allen.decoding.beam_search import ranks_within_owners
from morph_allen.decoding.candidates import Candidates
from morph_allen.network.arrays import each, merged, objects, taken

_TINY = 1e-9


class Options(NamedTuple):
    """A row for each analysis. `owners` are positions of words."""

    owners: np.ndarray
    lemmas: np.ndarray
    bundles: np.ndarray
    confidences: np.ndarray


def alternatives(
    candidates: Candidates, lemmas: np.ndarray, bundles: np.ndarray, confidences: np.ndarray, most: int
) -> Options:
    """Up to `most` for each word, in order. The three arrays describe the best analyses, which are left out."""
    options = _options(candidates)
    is_best = (options.lemmas == lemmas[options.owners]) & (options.bundles == bundles[options.owners])
    of_best, of_others = (
        np.bincount(options.owners, options.confidences * own, len(lemmas)) for own in (is_best, ~is_best)
    )
    scales = (1 - confidences) / np.maximum(1 - of_best, of_others).clip(min=_TINY)
    options = taken(options, ~is_best)
    order, ranks = ranks_within_owners(options.owners, options.confidences)
    options = taken(options, order[ranks < most])
    scaled = np.minimum(options.confidences * scales[options.owners], confidences[options.owners])
    return options._replace(confidences=scaled)


def _options(candidates: Candidates) -> Options:
    """Every lemma of every candidate, with the probability that the search gave the two together."""
    others = candidates.lemmas.others.tolist()
    other_lemmas, shares = zip(*chain.from_iterable(others), strict=True) if any(others) else ((), ())
    rows = np.arange(len(others))
    rows = np.concatenate([rows, np.repeat(rows, each(len, others, np.int64))])
    options = Options(
        candidates.owners[rows],
        np.concatenate([candidates.lemmas.best, objects(other_lemmas)]),
        candidates.bundles[rows],
        candidates.probabilities[rows] * np.concatenate([candidates.lemmas.probability, shares]),
    )
    return merged(options) if _may_repeat_a_bundle(candidates) else options


def _may_repeat_a_bundle(candidates: Candidates) -> bool:
    """A word seldom has one bundle twice, and looking at hashes is far cheaper than merging."""
    hashes = np.sort(each(hash, candidates.bundles.tolist(), np.int64) + candidates.owners)
    return bool((hashes[1:] == hashes[:-1]).any())
