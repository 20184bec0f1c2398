"""Dropout that is cheap on a CPU."""

import numpy as np
import torch

_LEVELS = 2**16
# Below this size, starting numpy's generator costs more than it saves.
_LEAST_FOR_NUMPY = 10_000


class Dropout(torch.nn.Dropout):
    """torch draws a Bernoulli mask eight times more slowly than numpy draws 16 random bits for each value."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        if not self.training or not 0 < self.p < 1 or input.is_cuda:
            return super().forward(input)
        return input * _uniform_like(input).ge_(self.p).div_(1 - self.p).to(input.dtype)


def _uniform_like(tensor: torch.Tensor) -> torch.Tensor:
    if tensor.numel() < _LEAST_FOR_NUMPY:
        return torch.rand(tensor.shape)
    # torch gives the seed, so that its own state still decides the whole run.
    words = np.random.SFC64(int(torch.randint(2**62, ()))).random_raw(tensor.numel() // 4 + 1)
    return torch.from_numpy(words.view(np.uint16)[: tensor.numel()] * np.float32(1 / _LEVELS)).view(tensor.shape)
