"""The difference between two systems, with a paired interval and p-value from a jackknife over sentences."""

import math
from statistics import NormalDist, pvariance
from typing import NamedTuple

from morph_allen.errors import InputError
from morph_allen.files.paths import PathLike
from morph_allen.scoring.comparison import Comparison
from morph_allen.scoring.metrics import TITLES, Scorer

# Each group of sentences is left out in turn, of both systems at once.
_GROUPS, _LEAST_GROUPS = 100, 20


class Difference(NamedTuple):
    """`low` and `high` bound a 95% interval. The p-value is two-sided."""

    score: float
    other: float
    difference: float
    low: float
    high: float
    p_value: float


def differences(gold: PathLike, predicted: PathLike, other: PathLike) -> dict[str, Difference]:
    """For each measure that both systems have, `predicted` minus `other`."""
    (ours, our_rests), (theirs, their_rests) = _scores(gold, predicted), _scores(gold, other)
    found = {}
    for name in (name for name in ours if name in theirs):
        rests = [first[name] - second[name] for first, second in zip(our_rests, their_rests, strict=True)]
        difference, error = ours[name] - theirs[name], math.sqrt((len(rests) - 1) * pvariance(rests))
        margin = NormalDist().inv_cdf(0.975) * error
        p_value = 2 * NormalDist().cdf(-abs(difference) / error) if error else float(not difference)
        found[name] = Difference(
            ours[name], theirs[name], difference, difference - margin, difference + margin, p_value
        )
    return found


def format_differences(found: dict[str, Difference]) -> str:
    lines = [f"{'':<28}{'score':>7}{'other':>8}{'difference':>12}{'95% interval':>20}{'p':>8}"]
    for name, own in ((name, found[name]) for name in TITLES if name in found):
        interval, p_value = (
            f"{own.low:+.2f} to {own.high:+.2f}",
            f"{own.p_value:.3f}" if own.p_value >= 0.001 else "<0.001",
        )
        lines.append(
            f"{TITLES[name]:<28}{own.score:7.2f}{own.other:8.2f}{own.difference:+12.2f}{interval:>20}{p_value:>8}"
        )
    return "\n".join(lines)


def _scores(gold: PathLike, predicted: PathLike) -> tuple[dict[str, float], list[dict[str, float]]]:
    """The scores of the whole file, and those without each group."""
    comparison, sentences = Comparison(gold, predicted), 0
    whole, *groups = (Scorer(comparison.scheme) for _ in range(1 + _GROUPS))
    for stretch in comparison:
        whole.add(stretch)
        groups[sentences % _GROUPS].add(stretch)
        sentences += len(stretch.gold)
    if sentences < _LEAST_GROUPS:
        raise InputError(f"{gold}: an interval needs at least {_LEAST_GROUPS} sentences, and the file has {sentences}.")
    scores = whole.scores()
    return scores, [scores | whole.without(group).scores() for group in groups[:sentences]]
