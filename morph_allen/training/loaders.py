"""Builds a run's loaders from the config, and its schedule from the size of an epoch."""

from dataclasses import dataclass
from typing import Any

from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.data import DataLoader, Instance, Vocabulary

from morph_allen.dataset_readers.epoch_loader import EpochLoader
from morph_allen.dataset_readers.fields import PreparedReader, instance_of
from morph_allen.dataset_readers.schedule import Schedule, Stopping, TrainingLength
from morph_allen.morphology.treebank import count_words
from morph_allen.training.data import TrainingData

_DEFAULT_EPOCHS = 20  # AllenNLP's own.


@dataclass(frozen=True)
class Loaders:
    """Any registered loader will do. Only `epochs` can weigh donors, and let held-out sentences join."""

    data: TrainingData
    vocabulary: Vocabulary
    training_config: dict[str, Any]
    validation_config: dict[str, Any]

    def schedule(self, trainer: dict[str, Any], length: TrainingLength | None, stopping: Stopping) -> Schedule:
        """`length` applies unless the trainer has `num_epochs`."""
        loader = self.training(None)
        try:
            batches = len(loader)
        except TypeError:  # A loader that streams knows no length.
            batches = sum(1 for _ in loader)
        if not batches:
            raise ConfigurationError("the 'data_loader' gives no batches.")
        if (num_epochs := trainer.get("num_epochs")) is None:
            target_batches = loader.target_batches if isinstance(loader, EpochLoader) else batches
            words = count_words(self.data.treebanks[0].examples)
            num_epochs = length.epochs(words, target_batches) if length else _DEFAULT_EPOCHS
        if type(num_epochs) is not int or num_epochs < 1:
            raise ConfigurationError("'num_epochs' must be a whole number above 0.")
        steps = -(-batches // trainer.get("num_gradient_accumulation_steps", 1))
        can_add_held_out = isinstance(loader, EpochLoader) and self.data.dev_is_held_out
        return Schedule.of(num_epochs, steps, trainer.get("patience"), stopping, can_add_held_out)

    def training(self, schedule: Schedule | None) -> DataLoader:
        examples = self.data.examples
        reader = PreparedReader([instance_of(examples=example) for example in examples])
        known = {
            "examples": examples,
            "held_out": self.data.held_out,
            "schedule": schedule,
            "renewed": self.data.renewed,
        }
        return self._built(Params(self.training_config, "data_loader."), reader, "the training data", **known)

    def validation(self) -> DataLoader | None:
        """Every process scores the whole dev set, so that all agree on when to stop."""
        if (dev := self.data.dev) is None:
            return None
        pairs = zip(dev.examples, dev.sentences, strict=True)
        instances: list[Instance] = [instance_of(examples=example, sentences=sentence) for example, sentence in pairs]
        return self.scoring(PreparedReader(instances, is_shared_out=False), dev.path)

    def scoring(self, reader: Any, path: str) -> DataLoader:
        return self._built(Params(self.validation_config, "validation_data_loader."), reader, path)

    def _built(self, params: Params, reader: Any, path: str, **known: Any) -> DataLoader:
        if params.get("type", None) == "multitask":
            raise ConfigurationError("the loader 'multitask' needs a multitask model. Further treebanks are donors.")
        loader = DataLoader.from_params(params.duplicate(), reader=reader, data_path=path, **known)
        loader.index_with(self.vocabulary)
        return loader
