"""Chooses between the CPU and a GPU."""

import sys
import warnings
from functools import cache

from morph_allen.errors import InputError, unknown_name

DEVICES = CPU, CUDA = ("cpu", "cuda")


def usable_gpus(device: str | None = None) -> int:
    """How many GPUs to use. Asking for `cuda` where none works is an error; otherwise the CPU stands in."""
    if device not in (None, *DEVICES):
        raise unknown_name("device", str(device), DEVICES)
    if device == CPU:
        return 0
    count, fault = _probe()
    if device == CUDA and not count:
        raise InputError(f"the device 'cuda' cannot be used: {fault or 'torch finds no GPU'}.")
    if fault:
        _say_once(f"Using the CPU, because the GPU cannot be used: {fault}.")
    return count


@cache
def _probe() -> tuple[int, str | None]:
    """torch counts a card even where the driver is too old for it, or it has no kernels for it. So one is run."""
    import torch

    with warnings.catch_warnings(action="ignore"):
        try:
            if count := torch.cuda.device_count():
                torch.ones(1, device=CUDA).add(1).item()
        except (RuntimeError, AssertionError, torch.cuda.DeferredCudaCallError) as error:
            return 0, str(error).strip().partition("\n")[0].rstrip(".")
    return count, None


@cache
def _say_once(message: str) -> None:
    print(message, file=sys.stderr)
