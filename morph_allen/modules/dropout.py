"""Dropout that is cheap on a CPU."""

import torch


class Dropout(torch.nn.Dropout):
    """torch draws a Bernoulli mask three times more slowly than a uniform one, which small models notice."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        if not self.training or not self.p or input.is_cuda:
            return super().forward(input)
        return input * torch.rand_like(input).ge_(self.p).div_(1 - self.p)
