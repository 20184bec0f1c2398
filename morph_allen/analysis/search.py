"""Beam search over all the words of a batch at once, for tags and for lemmas."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from morph_allen.analysis.network import State, select

Step = Callable[[State, np.ndarray], tuple[np.ndarray, State]]


class Hypotheses(NamedTuple):
    """Finished sequences, in no particular order. `owners` says which word each belongs to."""

    owners: np.ndarray
    log_probabilities: np.ndarray
    symbols: list[list[int]]


def search(
    step: Step, state: State, ends: int, widths: np.ndarray, margins: np.ndarray, max_steps: np.ndarray
) -> Hypotheses:
    """Finds the likeliest sequences for each row of `state`. The three arrays hold one value a word.

    At each step a word keeps at most its width in hypotheses, and only those within its margin of its best
    log-probability. So the beam is wide only where the network is unsure. A word may end with no hypothesis,
    if none finishes in time.
    """
    owners = np.arange(len(widths))
    scores = np.zeros(len(widths), dtype=np.float32)
    history = np.zeros((len(widths), 1), dtype=np.int64)
    best_finished = np.full(len(widths), -np.inf, dtype=np.float32)
    found_owners, found_scores, found_symbols = [], [], []
    is_greedy = widths.max() == 1
    while True:
        log_probabilities, state = step(state, history[:, -1].copy())
        rows, symbols = np.arange(len(owners)), log_probabilities.argmax(axis=1)
        if not is_greedy:
            best = best_finished.copy()
            np.maximum.at(best, owners, scores + log_probabilities[rows, symbols])
            # The small constant keeps rounding from losing the best hypothesis itself.
            floor = (best - margins - 1e-4)[owners] - scores
            kept = np.flatnonzero(log_probabilities >= floor.astype(np.float32)[:, None])
            rows, symbols = np.divmod(kept, log_probabilities.shape[1])
        scores, owners = scores[rows] + log_probabilities[rows, symbols], owners[rows]
        if not is_greedy and (np.bincount(owners, minlength=len(widths)) > widths).any():
            kept = best_of_each(owners, scores, widths)
            rows, symbols, scores, owners = rows[kept], symbols[kept], scores[kept], owners[kept]
        history = np.concatenate([history[rows], symbols[:, None]], axis=1)

        finished = symbols < ends
        found_owners.append(owners[finished])
        found_scores.append(scores[finished])
        found_symbols += history[finished, 1:].tolist()
        np.maximum.at(best_finished, found_owners[-1], found_scores[-1])

        alive = np.flatnonzero(~finished & (history.shape[1] <= max_steps[owners]))
        if not len(alive):
            return Hypotheses(np.concatenate(found_owners), np.concatenate(found_scores), found_symbols)
        if not is_greedy or len(alive) < len(rows):
            state, owners, scores, history = select(state, rows[alive]), owners[alive], scores[alive], history[alive]


def best_of_each(owners: np.ndarray, scores: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The positions of each owner's `counts[owner]` highest scores, by owner and then best first."""
    order = np.lexsort((-scores, owners))
    ordered = owners[order]
    ranks = np.arange(len(order)) - np.searchsorted(ordered, ordered)
    return order[ranks < counts[ordered]]
