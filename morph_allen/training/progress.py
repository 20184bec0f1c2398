"""One progress bar while training, and a picture of the learning curves afterwards."""

import sys
from pathlib import Path
from typing import Any

from allennlp.training import Trainer, TrainerCallback
from tqdm import tqdm

from morph_allen.dataset_readers.schedule import Schedule
from morph_allen.scoring.metrics import TITLES

CURVES_NAME = "learning_curves.png"

_SHOWN = {"lemma_accuracy": "lemma", "bundle_accuracy": "bundle", "feature_f1": "F1", "xpos_accuracy": "XPOS"}


class Progress(TrainerCallback):
    """Keeps each epoch's loss and dev scores in `history`."""

    def __init__(self, serialization_dir: str, schedule: Schedule) -> None:
        super().__init__(serialization_dir)
        self.history: list[dict[str, float]] = []
        self._schedule = schedule
        self._was_validated = False

    def on_start(self, trainer: Trainer, is_primary: bool = True, **kwargs: Any) -> None:
        if self.history and is_primary:
            print(f"Going on after epoch {len(self.history)}.", file=sys.stderr)
        schedule = self._schedule
        expected_epochs = min(schedule.min_epochs or schedule.num_epochs, schedule.num_epochs)
        self._bar = tqdm(
            desc=f"epoch {len(self.history) + 1}",
            initial=len(self.history) * schedule.steps_an_epoch,
            total=max(expected_epochs, len(self.history)) * schedule.steps_an_epoch,
            bar_format="{desc} {percentage:3.0f}%|{bar}| {elapsed}, {remaining} left{postfix}",
            mininterval=0.2 if sys.stderr.isatty() else 30,
            maxinterval=60,
            smoothing=0,
            disable=not is_primary,
        )

    def on_batch(self, trainer: Trainer, *args: Any, is_training: bool, **kwargs: Any) -> None:
        self._was_validated = not is_training  # The trainer repeats its last dev scores after an epoch without any.
        if is_training and not self._bar.disable:
            if self._bar.n >= self._bar.total:
                self._bar.total += self._schedule.steps_an_epoch
            self._bar.set_description_str(f"epoch {len(self.history) + 1}", refresh=False)
            self._bar.update()

    def on_epoch(self, trainer: Trainer, metrics: dict[str, Any], epoch: int, **kwargs: Any) -> None:
        validated = [name for name in _SHOWN if f"validation_{name}" in metrics and self._was_validated]
        scores = {name: metrics[f"validation_{name}"] for name in validated}
        self.history.append({"epoch": epoch + 1, "loss": metrics["training_loss"], **scores})
        if scores:
            shown = " ".join(f"{_SHOWN[name]} {score:.1f}" for name, score in scores.items())
            self._bar.set_postfix_str(f"dev {shown}", refresh=False)

    def on_end(self, trainer: Trainer, **kwargs: Any) -> None:
        self._bar.close()

    def state_dict(self) -> dict[str, Any]:
        return {"history": self.history}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.history = state_dict["history"]

    def draw(self) -> None:
        from matplotlib.figure import Figure

        figure = Figure(figsize=(9, 3.5), layout="constrained")
        losses, scores = figure.subplots(1, 2)
        for axes, name in [(losses, "loss"), *((scores, name) for name in _SHOWN)]:
            if points := [(row["epoch"], row[name]) for row in self.history if name in row]:
                axes.plot(*zip(*points, strict=True), marker=".", label=TITLES.get(name, "loss a word"))
                axes.legend()
                axes.xaxis.get_major_locator().set_params(integer=True)
        losses.set(title="Training", xlabel="epoch")
        scores.set(title="Dev", xlabel="epoch", ylabel="%")
        figure.savefig(Path(self.serialization_dir, CURVES_NAME), dpi=110)
