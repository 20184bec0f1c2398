"""Training batches from a target treebank and its donors."""

import math
import random
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from allennlp.common.util import is_distributed
from allennlp.data import DataLoader, Vocabulary

from morph_allen.morphology.treebank import Example, count_words
from morph_allen.network.batching import WINDOW


@DataLoader.register("epochs")
class EpochLoader(DataLoader):
    """Gives every epoch the same number of batches, each of sentences of like length.

    An epoch depends on the seed and its own number alone, so a resumed run goes on exactly as an unbroken one.

    # Parameters

    batch_words : `int`
        The mean number of words in a batch.
    min_batches : `int`
        The fewest batches that the target gives an epoch. A small one is repeated to fill them or, without
        `repeat`, cut into smaller batches.
    donor_ratio : `float`, optional
        Donor words drawn for each target word. By default an epoch holds all of the donors.
    target_only_fraction : `float`
        The last part of training, in which the target's sentences take the place of the donors'.
    """

    def __init__(
        self,
        examples: list,
        batch_words: int,
        min_batches: int = 1,
        repeat: bool = True,
        donor_ratio: float | None = None,
        target_only_fraction: float = 0.0,
    ) -> None:
        pieces = [piece for example in examples for piece in example.windows(WINDOW)]
        self._target = [example for example in pieces if example.treebank == 0]
        self._donors = [example for example in pieces if example.treebank != 0]
        self.target_words = count_words(self._target)
        if not repeat:
            batch_words = min(batch_words, math.ceil(self.target_words / min_batches))
        self._passes = math.ceil(min_batches * batch_words / self.target_words)
        self._donor_words = count_words(self._donors)
        if donor_ratio is not None and self._donors:
            self._donor_words = round(donor_ratio * self._passes * self.target_words)
        self._target_only_fraction = target_only_fraction
        distributed = is_distributed()
        self._rank = torch.distributed.get_rank() if distributed else 0
        self._processes = torch.distributed.get_world_size() if distributed else 1
        words = self._passes * self.target_words + self._donor_words
        self._batches = min(math.ceil(words / batch_words), self._passes * len(self._target))
        self.target_batches = math.ceil(self._passes * self.target_words / batch_words)
        self._seed = torch.initial_seed()
        self._epoch = 0
        self._late: list[Example] = []
        self._late_from = self._target_only_from = math.inf

    def plan(self, num_epochs: int, late: list[Example], late_from: int) -> None:
        """Says how long training lasts, and which sentences join the target in the epoch `late_from`."""
        self._target_only_from = num_epochs - math.floor(self._target_only_fraction * num_epochs)
        self._late, self._late_from = [piece for example in late for piece in example.windows(WINDOW)], late_from

    def __len__(self) -> int:
        return math.ceil(self._batches / self._processes)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        epoch, self._epoch = self._epoch, self._epoch + 1
        chance = random.Random(f"{self._seed} {epoch}")
        own_seed = (chance.getrandbits(31) + self._rank) % 2**31
        random.seed(own_seed)
        torch.manual_seed(own_seed)

        target = self._target + self._late if epoch >= self._late_from else self._target
        extra = target if epoch >= self._target_only_from else self._donors
        examples = target * self._passes + _drawn(extra, self._donor_words, chance)
        examples.sort(key=lambda example: len(example.forms) * chance.uniform(0.85, 1.15))
        words = np.cumsum([len(example.forms) for example in examples])
        cuts = np.searchsorted(words, np.linspace(0, words[-1], len(self) * self._processes + 1), side="right")
        batches = [examples[start:end] or [examples[start]] for start, end in zip(cuts, cuts[1:], strict=False)]
        chance.shuffle(batches)
        for batch in batches[self._rank :: self._processes]:
            yield {"examples": batch}

    def index_with(self, vocab: Vocabulary) -> None:
        """Batches hold strings, which the model indexes."""

    def set_target_device(self, device: torch.device) -> None:
        """Batches hold no tensors."""


def _drawn(examples: list[Example], words: int, chance: random.Random) -> list[Example]:
    drawn = []
    while examples and words > 0:
        for example in chance.sample(examples, len(examples)):
            drawn.append(example)
            if (words := words - len(example.forms)) <= 0:
                break
    return drawn
