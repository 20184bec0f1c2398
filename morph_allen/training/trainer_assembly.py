"""Builds any of AllenNLP's gradient descent trainers, with the schedule and our callbacks passed in."""

from functools import partial
from typing import Any

import torch
from allennlp.common import Lazy, Params
from allennlp.common.checks import ConfigurationError
from allennlp.common.util import is_distributed
from allennlp.nn.parallel import TorchDdpAccelerator
from allennlp.training import GradientDescentTrainer, Trainer, TrainerCallback

from morph_allen.dataset_readers.schedule import Schedule
from morph_allen.devices import usable_gpus
from morph_allen.training.optimizers import scaled_optimizer
from morph_allen.training.trainer import ScheduleTracker


def assembled_trainer(
    config: dict[str, Any], schedule: Schedule, callbacks: list[TrainerCallback], **parts: Any
) -> GradientDescentTrainer:
    """`parts` are the model, the loaders and what else AllenNLP supplies. Our callbacks come after the config's."""
    config = config | {"num_epochs": schedule.num_epochs}
    trainer_class, _ = Trainer.resolve_class_name(config.get("type", "gradient_descent"))
    if not issubclass(trainer_class, GradientDescentTrainer):
        raise ConfigurationError(
            f"the trainer '{config['type']}' takes no steps. Use 'resumable' or 'gradient_descent'."
        )
    if config.get("cuda_device") is None:
        config["cuda_device"] = 0 if usable_gpus() else -1
    config.setdefault("run_confidence_checks", False)
    if is_distributed() and not parts.get("ddp_accelerator"):
        device = torch.cuda.current_device() if torch.distributed.get_backend() == "nccl" else -1
        parts["ddp_accelerator"] = TorchDdpAccelerator(find_unused_parameters=True, cuda_device=device)
    own_callbacks = list(map(_typed, config.pop("callbacks", None) or []))
    named = [Lazy(TrainerCallback, Params(own, "trainer.callbacks.")) for own in own_callbacks]
    if not config.get("use_amp") and any(own.get("type") == "mixed_precision_backward" for own in own_callbacks):
        raise ConfigurationError("the callback 'mixed_precision_backward' needs a GPU, and use_amp.")
    return Trainer.from_params(
        optimizer=Lazy(partial(scaled_optimizer, _typed(config.pop("optimizer", {})))),
        callbacks=named + [Lazy(partial(_itself, callback)) for callback in callbacks],
        metric_tracker=ScheduleTracker(config.get("validation_metric", "-loss"), schedule),
        params=Params(config, "trainer."),
        **parts,
    )


def _typed(config: str | dict[str, Any]) -> dict[str, Any]:
    """A config may give a part by its bare name."""
    return {"type": config} if isinstance(config, str) else config


def _itself(callback: TrainerCallback, **_: Any) -> TrainerCallback:
    return callback
