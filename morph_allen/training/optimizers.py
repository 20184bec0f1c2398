"""A faster AdamW, and learning rates by parameter group for any optimizer."""

from typing import Any

import torch
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.training.optimizers import Optimizer, ParameterGroupsType, make_parameter_groups


@Optimizer.register("fused_adamw")
class FusedAdamW(Optimizer, torch.optim.AdamW):
    """Several times faster than `adamw` on large tables. With no `weight_decay` it is Adam."""

    def __init__(
        self,
        model_parameters: list[tuple[str, Any]],
        parameter_groups: ParameterGroupsType = None,
        lr: float = 0.001,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.0,
    ) -> None:
        groups = make_parameter_groups(model_parameters, parameter_groups)
        super().__init__(groups, lr=lr, betas=betas, eps=eps, weight_decay=weight_decay, fused=True)


def scaled_optimizer(config: dict[str, Any], model_parameters: list[tuple[str, Any]]) -> Optimizer:
    """A parameter group may give an `lr_scale`, so that it follows any change to `lr`."""
    optimizer = Optimizer.from_params(
        Params(config, "trainer.optimizer.").duplicate(), model_parameters=model_parameters
    )
    if isinstance(optimizer, torch.optim.SparseAdam):
        raise ConfigurationError("'sparse_adam' takes only sparse gradients, and the model has dense ones.")
    scale_learning_rates(optimizer)
    return optimizer


def scale_learning_rates(optimizer: Optimizer) -> None:
    for own in getattr(optimizer, "optimizers", {"": optimizer}).values():  # The type `multi` holds several.
        for group in (group for group in own.param_groups if "lr_scale" in group):
            if group["lr"] is None:
                raise ConfigurationError("'lr_scale' needs an optimizer with an lr.")
            group["lr"] *= group["lr_scale"]
