"""The course of a run, decided once before training starts."""

import math
from dataclasses import dataclass

from allennlp.common import FromParams


@dataclass(frozen=True)
class TrainingLength(FromParams):
    """`steps` on the target for a treebank of 10,000 words, growing with its size to the power `exponent`."""

    steps: int
    exponent: float

    def epochs(self, words: int, steps_an_epoch: int) -> int:
        return math.ceil(self.steps * (words / 10_000) ** self.exponent / steps_an_epoch)


@dataclass(frozen=True)
class Stopping(FromParams):
    """Adds to the trainer's `patience`.

    # Parameters

    min_epochs : `int`
        Patience cannot end training before this many epochs.
    patience_steps : `int`, optional
        Patience counted in training steps.
    keep_last : `bool`
        Keep the last weights, not the best on dev. It suits a learning rate that falls to zero.
    held_out_share : `float`
        Where the last weights are kept: the last part of training, which held-out sentences join. Validation
        ends there.
    """

    min_epochs: int = 0
    patience_steps: int | None = None
    keep_last: bool = False
    held_out_share: float = 1 / 3


@dataclass(frozen=True)
class Schedule:
    """`held_out_from` is the first epoch, counted from 0, that trains on the held-out sentences, if any does."""

    num_epochs: int
    steps_an_epoch: int
    min_epochs: int = 0
    patience: int | None = None
    keeps_last_weights: bool = False
    held_out_from: int | None = None

    @classmethod
    def of(
        cls, num_epochs: int, steps_an_epoch: int, patience: int | None, stopping: Stopping, can_add_held_out: bool
    ) -> "Schedule":
        if stopping.patience_steps:
            patience = math.ceil(stopping.patience_steps / steps_an_epoch)
        # At least one epoch is validated, since the confidence is fitted then.
        held_out_from = max(1, num_epochs - math.ceil(stopping.held_out_share * num_epochs))
        joins = can_add_held_out and stopping.keep_last and held_out_from < num_epochs
        return cls(
            num_epochs,
            steps_an_epoch,
            stopping.min_epochs,
            patience,
            stopping.keep_last,
            held_out_from if joins else None,
        )

    def trains_on_held_out(self, epoch: int) -> bool:
        return self.held_out_from is not None and epoch >= self.held_out_from
