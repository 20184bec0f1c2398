"""Beam search over all the words of a batch at once, for tags and for lemmas."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from morph_allen.network.protocol import State, select

Step = Callable[[State, np.ndarray], tuple[np.ndarray, State]]


class Hypotheses(NamedTuple):
    """Finished sequences of one length, a row of `symbols` each. `owners` says which word each belongs to."""

    owners: np.ndarray
    log_probabilities: np.ndarray
    symbols: np.ndarray


def search(
    step: Step, state: State, ends: int, widths: np.ndarray, margins: np.ndarray, max_steps: np.ndarray
) -> list[Hypotheses]:
    """Finds the likeliest sequences for each row of `state`. The three arrays hold one value a word.

    At each step a word keeps at most its width in hypotheses, and only those within its margin of its best
    log-probability. So the beam is wide only where the network is unsure. A word may end with no hypothesis,
    if none finishes in time.
    """
    owners = np.arange(len(widths))
    scores = np.zeros(len(widths), dtype=np.float32)
    # Each hypothesis's symbols, after the 0 that every sequence starts from.
    history = np.zeros((len(widths), 1), dtype=np.int64)
    best_finished = np.full(len(widths), -np.inf, dtype=np.float32)
    found = []
    widest = int(widths.max())
    is_greedy = widest == 1
    while True:
        log_probabilities, state = step(state, history[:, -1].copy())
        # A pair of a row and a symbol is a hypothesis, one symbol longer.
        rows, symbols = np.arange(len(owners)), log_probabilities.argmax(axis=1)
        if not is_greedy:
            best = best_finished.copy()
            np.maximum.at(best, owners, scores + log_probabilities[rows, symbols])
            # The small constant keeps rounding from losing the best hypothesis itself.
            floor = (best - margins - 1e-4)[owners] - scores
            rows, symbols = _above(log_probabilities, floor.astype(np.float32), widest)
        scores, owners = scores[rows] + log_probabilities[rows, symbols], owners[rows]
        if not is_greedy and (narrow := within_widths(owners, scores, widths)) is not None:
            rows, symbols, scores, owners = rows[narrow], symbols[narrow], scores[narrow], owners[narrow]
        history = np.concatenate([history[rows], symbols[:, None]], axis=1)

        finished = symbols < ends
        ended = Hypotheses(owners[finished], scores[finished], history[finished, 1:])
        found.append(ended)
        alive = (~finished & (history.shape[1] <= max_steps[owners])).nonzero()[0]
        if not len(alive):
            return found
        np.maximum.at(best_finished, ended.owners, ended.log_probabilities)
        if not is_greedy or len(alive) < len(rows):
            state, owners, scores, history = select(state, rows[alive]), owners[alive], scores[alive], history[alive]


def _above(scores: np.ndarray, floors: np.ndarray, widest: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns of the scores that reach their row's floor, less some that no beam has room for."""
    kept = scores >= floors[:, None]
    # Partitioning is slow, and pays only where the floors let many through.
    if np.count_nonzero(kept) > 2 * widest * len(scores):
        kept &= scores >= np.partition(scores, -widest)[:, -widest, None]
    return np.divmod(kept.ravel().nonzero()[0], scores.shape[1])


def within_widths(owners: np.ndarray, scores: np.ndarray, widths: np.ndarray) -> np.ndarray | None:
    """A mask for each owner's `widths[owner]` highest scores; `None` if no owner has more."""
    kept = (np.bincount(owners, minlength=len(widths)) <= widths)[owners]
    if kept.all():
        return None
    crowded = (~kept).nonzero()[0]
    order, ranks = ranks_within_owners(owners[crowded], scores[crowded])
    kept[crowded[order]] = ranks < widths[owners[crowded[order]]]
    return kept


def ranks_within_owners(owners: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows by owner and then best first, and in that order each one's distance from its owner's first."""
    order = np.lexsort((-scores, owners))
    ordered = owners[order]
    return order, np.arange(len(order)) - ordered.searchsorted(ordered)


def best_of_each(owners: np.ndarray, scores: np.ndarray, count: int) -> np.ndarray:
    """The position of the highest score for each of `count` owners, leaving out those that have none."""
    highest, positions = np.full(count, -np.inf), np.full(count, len(owners))
    np.maximum.at(highest, owners, scores)
    # Written so that an owner whose scores are not numbers still has a winner. The first of a tie wins.
    winners = (~(scores < highest[owners])).nonzero()[0]
    np.minimum.at(positions, owners[winners], winners)
    return positions[positions < len(owners)]
