"""AllenNLP's trainer, with the papers' stopping rules and checkpoints that survive a kill."""

import io
import math
import time
from pathlib import Path
from typing import Any

import torch
from allennlp.common import FromParams
from allennlp.training import Checkpointer, GradientDescentTrainer, Trainer
from allennlp.training.metric_tracker import MetricTracker
from allennlp.training.trainer import TrainerCheckpoint

from morph_allen.files.writing import replacing

CHECKPOINT_NAME = "checkpoint.th"
BEST_WEIGHTS_NAME = "best.th"


class Stopping(FromParams):
    """Adds to the trainer's `patience`.

    # Parameters

    min_epochs : `int`
        Patience cannot end training before this many epochs.
    patience_steps : `int`, optional
        Patience counted in training steps.
    keep_last : `bool`
        Keep the last weights, not the best on dev. It suits a learning rate that falls to zero. Sentences
        that were held out as a dev set then join the last third of training.
    """

    def __init__(self, min_epochs: int = 0, patience_steps: int | None = None, keep_last: bool = False) -> None:
        self.min_epochs = min_epochs
        self.patience_steps = patience_steps
        self.keep_last = keep_last


class _Tracker(MetricTracker):
    def __init__(self, tracker: MetricTracker, stopping: Stopping, steps_an_epoch: int) -> None:
        self.__dict__.update(tracker.__dict__)
        self._stopping = stopping
        if stopping.patience_steps:
            self._patience = math.ceil(stopping.patience_steps / steps_an_epoch)

    def add_metrics(self, metrics: dict[str, float]) -> None:
        if self._stopping.keep_last:
            self._best_so_far = None
        super().add_metrics(metrics)

    def should_stop_early(self) -> bool:
        return self._epoch_number >= self._stopping.min_epochs and super().should_stop_early()


@Checkpointer.register("whole")
class WholeCheckpointer(Checkpointer):
    """Keeps the last finished epoch in one file, which is replaced whole. `min_seconds` spaces out large ones."""

    def __init__(self, serialization_dir: str, min_seconds: float = 0.0) -> None:
        super().__init__(serialization_dir)
        self._path = Path(serialization_dir, CHECKPOINT_NAME)
        self._min_seconds = min_seconds
        self._saved_at = time.monotonic()

    def maybe_save_checkpoint(self, trainer: Trainer, epochs_completed: int, batches_in_epoch_completed: int) -> bool:
        is_due = not batches_in_epoch_completed and time.monotonic() - self._saved_at >= self._min_seconds
        if is_due and (state := trainer.get_checkpoint_state()):
            _save(tuple(state), self._path)
            self._saved_at = time.monotonic()
        return False  # The trainer is to write the best weights itself, not link to this file.

    def load_checkpoint(self) -> TrainerCheckpoint | None:
        if not self._path.exists():
            return None
        return TrainerCheckpoint(*torch.load(self._path, map_location="cpu", weights_only=True))


@Trainer.register("resumable", constructor="from_partial_objects")
class ResumableTrainer(GradientDescentTrainer):
    """Takes the options of `gradient_descent`."""

    validated_epochs = math.inf

    @property
    def num_epochs(self) -> int:
        return self._num_epochs

    @property
    def steps_done(self) -> int:
        return self._start_after_epochs_completed * len(self.data_loader)

    def stop_by(self, stopping: Stopping) -> None:
        self._metric_tracker: MetricTracker = _Tracker(self._metric_tracker, stopping, len(self.data_loader))

    def save_best_weights(self) -> None:
        self._save_model_state(str(Path(self._serialization_dir, BEST_WEIGHTS_NAME)))

    def _train_epoch(self, epoch: int) -> dict[str, float]:
        self._should_validate_this_epoch = epoch < self.validated_epochs
        return super()._train_epoch(epoch)

    def _save_model_state(self, path: str) -> None:
        _save(self.model.state_dict(), Path(path))

    def _load_model_state(self, path: str) -> None:
        self.model.load_state_dict(torch.load(path, map_location="cpu", weights_only=True))

    def _maybe_restore_checkpoint(self) -> None:
        super()._maybe_restore_checkpoint()
        if not self._start_after_epochs_completed:
            return
        # The run may have been stopped just after its checkpoint, before it acted on that epoch's scores.
        self._best_model_filename = str(Path(self._serialization_dir, BEST_WEIGHTS_NAME))
        if self._metric_tracker.is_best_so_far() and self._primary:
            if self._moving_average:
                self._moving_average.assign_average_value()
            self.save_best_weights()
            if self._moving_average:
                self._moving_average.restore()
        if self._metric_tracker.should_stop_early():
            self._num_epochs: int = self._start_after_epochs_completed


def _save(state: Any, path: Path) -> None:
    # Through memory, so that a full disk is an OSError and not one of torch's own.
    torch.save(state, data := io.BytesIO())
    with replacing(path) as partial:
        partial.write_bytes(data.getbuffer())
