"""AllenNLP's trainer, with the papers' stopping rules and checkpoints that survive a kill."""

import io
import time
from pathlib import Path
from typing import Any

import torch
from allennlp.training import Checkpointer, GradientDescentTrainer, Trainer
from allennlp.training.metric_tracker import MetricTracker
from allennlp.training.trainer import TrainerCheckpoint

from morph_allen.dataset_readers.schedule import Schedule
from morph_allen.files.writing import replacing

CHECKPOINT_NAME = "checkpoint.th"
BEST_WEIGHTS_NAME = "best.th"


class ScheduleTracker(MetricTracker):
    """Chooses the best epoch, and when to stop, as the schedule says."""

    def __init__(self, metric_name: str | list[str], schedule: Schedule) -> None:
        super().__init__(metric_name, schedule.patience)
        self._schedule = schedule

    def add_metrics(self, metrics: dict[str, float]) -> None:
        if self._schedule.keeps_last_weights:
            self._best_so_far = None
        super().add_metrics(metrics)

    def should_stop_early(self) -> bool:
        return self._epoch_number >= self._schedule.min_epochs and super().should_stop_early()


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
            save_whole(tuple(state), self._path)
            self._saved_at = time.monotonic()
        return False  # The trainer is to write the best weights itself, not link to this file.

    def load_checkpoint(self) -> TrainerCheckpoint | None:
        if not self._path.exists():
            return None
        return TrainerCheckpoint(*torch.load(self._path, map_location="cpu", weights_only=True))


@Trainer.register("resumable", constructor="from_partial_objects")
class ResumableTrainer(GradientDescentTrainer):
    """`gradient_descent`, but it writes the best weights whole, and loses nothing to a kill between two writes."""

    def _save_model_state(self, path: str) -> None:
        save_whole(self.model.state_dict(), Path(path))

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
            self._save_model_state(self._best_model_filename)
            if self._moving_average:
                self._moving_average.restore()
        if self._metric_tracker.should_stop_early():
            self._num_epochs: int = self._start_after_epochs_completed


def save_whole(state: Any, path: Path) -> None:
    # Through memory, so that a full disk is an OSError and not one of torch's own.
    torch.save(state, data := io.BytesIO())
    with replacing(path) as partial:
        partial.write_bytes(data.getbuffer())
