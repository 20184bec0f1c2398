"""Training batches from a target treebank and its donors."""

import math
import random
from collections.abc import Callable, Iterable, Iterator
from itertools import cycle, islice, pairwise
from typing import Any

import numpy as np
import torch
from allennlp.common.util import is_distributed
from allennlp.data import BatchSampler, DataLoader, Instance, Vocabulary

from morph_allen.dataset_readers.fields import instance_of
from morph_allen.dataset_readers.schedule import Schedule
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
    batch_sampler : `BatchSampler`, optional
        One of AllenNLP's samplers, to cut each epoch's sentences into batches.
    """

    def __init__(
        self,
        examples: list,
        batch_words: int,
        min_batches: int = 1,
        repeat: bool = True,
        donor_ratio: float | None = None,
        target_only_fraction: float = 0.0,
        batch_sampler: BatchSampler | None = None,
        held_out: list | None = None,
        schedule: Schedule | None = None,
        renewed: Callable | None = None,
    ) -> None:
        self._target = _windows(example for example in examples if example.treebank == 0)
        self._donors = _windows(example for example in examples if example.treebank != 0)
        self._held_out, self._schedule = _windows(held_out or []), schedule
        self._renewed = renewed
        self._sampler, self._target_only_fraction = batch_sampler, target_only_fraction
        target_words = count_words(self._target)
        if not repeat:
            batch_words = min(batch_words, math.ceil(target_words / min_batches))
        self._passes = math.ceil(min_batches * batch_words / target_words)
        self._donor_words = count_words(self._donors)
        if donor_ratio is not None and self._donors:
            self._donor_words = round(donor_ratio * self._passes * target_words)
        distributed = is_distributed()
        self._rank = torch.distributed.get_rank() if distributed else 0
        self._processes = torch.distributed.get_world_size() if distributed else 1
        words = self._passes * target_words + self._donor_words
        if batch_sampler:
            self._batches = batch_sampler.get_num_batches(_instances(self._examples(0, random.Random(0))))
            batch_words = math.ceil(words / self._batches)
        else:
            self._batches = min(math.ceil(words / batch_words), self._passes * len(self._target))
        self.target_batches = math.ceil(self._passes * target_words / batch_words)
        self._seed = torch.initial_seed()
        self._epoch = 0

    def __len__(self) -> int:
        return math.ceil(self._batches / self._processes)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        epoch, self._epoch = self._epoch, self._epoch + 1
        chance = random.Random(f"{self._seed} {epoch}")
        seed = chance.getrandbits(31)
        random.seed(seed)  # A sampler draws from this, and must cut the same batches in every process.
        batches = self._cut(self._examples(epoch, chance), len(self) * self._processes, chance)
        random.seed(seed + self._rank)
        torch.manual_seed(seed + self._rank)
        for batch in batches[self._rank :: self._processes]:
            yield {"examples": batch}

    def iter_instances(self) -> Iterator[Instance]:
        return iter(_instances(self._target + self._donors))

    def _examples(self, epoch: int, chance: random.Random) -> list[Example]:
        if self._renewed:
            return [example for _ in range(self._passes) for example in self._renewed(chance)]
        target, extra = self._target, self._donors
        if schedule := self._schedule:
            if schedule.trains_on_held_out(epoch):
                target = target + self._held_out
            if epoch >= schedule.num_epochs - math.floor(self._target_only_fraction * schedule.num_epochs):
                extra = target
        return target * self._passes + _drawn(extra, self._donor_words, chance)

    def _cut(self, examples: list[Example], count: int, chance: random.Random) -> list[list[Example]]:
        if self._sampler:
            sampled = list(self._sampler.get_batch_indices(_instances(examples)))
            return [[examples[position] for position in batch] for batch in islice(cycle(sampled), count)]
        examples.sort(key=lambda example: len(example) * chance.uniform(0.85, 1.15))
        words = np.cumsum(list(map(len, examples)))
        cuts = np.searchsorted(words, np.linspace(0, words[-1], count + 1), side="right")
        batches = [examples[start:end] or [examples[start]] for start, end in pairwise(cuts)]
        chance.shuffle(batches)
        return batches

    def index_with(self, vocab: Vocabulary) -> None:
        """Batches hold strings, which the model indexes."""

    def set_target_device(self, device: torch.device) -> None:
        """Batches hold no tensors."""


def _windows(examples: Iterable[Example]) -> list[Example]:
    return [window for example in examples for window in example.windows(WINDOW)]


def _instances(examples: list[Example]) -> list[Instance]:
    return [instance_of(examples=example) for example in examples]


def _drawn(examples: list[Example], words: int, chance: random.Random) -> list[Example]:
    drawn = []
    while examples and words > 0:
        for example in chance.sample(examples, len(examples)):
            drawn.append(example)
            if (words := words - len(example.forms)) <= 0:
                break
    return drawn
