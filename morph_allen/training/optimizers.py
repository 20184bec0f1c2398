"""Optimizers that update all parameters in one pass."""

from typing import Any

import torch
from allennlp.training.optimizers import Optimizer, ParameterGroupsType, make_parameter_groups


@Optimizer.register("fused_adamw")
class FusedAdamW(Optimizer, torch.optim.AdamW):
    """Several times faster than `adamw` on large tables. With no `weight_decay` it is Adam.

    A parameter group may give an `lr_scale`, so that it follows any change to `lr`.
    """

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
        for group in self.param_groups:
            group["lr"] *= group.pop("lr_scale", 1)
