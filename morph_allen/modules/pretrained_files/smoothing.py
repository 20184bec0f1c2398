"""Evens out the inputs of a transformer's linear layers, so that they lose little in int8.

A few dimensions of each input are far larger than the rest, and nearly constant. One scale for all would leave the
others only a few levels. So each dimension's mean goes into the bias, and the root of its range into the weights, as
in SmoothQuant (Xiao et al. 2023).
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch


class _SmoothedLinear(torch.nn.Linear):
    """The same function as `linear`. `inputs` is a sample of what that reads, of shape (num_subwords, dim)."""

    def __init__(self, linear: torch.nn.Linear, inputs: torch.Tensor) -> None:
        super().__init__(linear.in_features, linear.out_features, device="meta")
        self._mean = inputs.mean(0)
        ranges = (inputs - self._mean).abs().amax(0)
        self._scale = ranges.clamp(min=max(float(ranges.median()), 1e-6)).rsqrt()
        self.weight = torch.nn.Parameter(linear.weight / self._scale)
        self.bias = torch.nn.Parameter(torch.nn.functional.linear(self._mean, linear.weight, linear.bias))

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        return super().forward((input - self._mean) * self._scale)


@contextmanager
def smoothed(model: torch.nn.Module, read_sample: Callable[[], object]) -> Iterator[None]:
    """Changes the model for the length of the block. `read_sample` runs it on some typical text."""
    seen: dict[torch.nn.Module, list[torch.Tensor]] = defaultdict(list)

    def record(linear: torch.nn.Module, inputs: tuple[torch.Tensor]) -> None:
        seen[linear].append(inputs[0].flatten(0, -2))

    linears = {name: module for name, module in model.named_modules() if type(module) is torch.nn.Linear}
    hooks = [linear.register_forward_pre_hook(record) for linear in linears.values()]
    try:
        read_sample()
        for name, linear in linears.items():
            if linear in seen:
                model.set_submodule(name, _SmoothedLinear(linear, torch.cat(seen.pop(linear))))
        yield
    finally:
        for hook, (name, linear) in zip(hooks, linears.items(), strict=True):
            hook.remove()
            model.set_submodule(name, linear)
