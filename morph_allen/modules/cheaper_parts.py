"""Puts faster equals in place of slow parts of other libraries' modules. Weights keep their names."""

import torch
from allennlp.modules import LayerNorm

from morph_allen.modules.dropout import Dropout


class FusedLayerNorm(torch.nn.Module):
    """AllenNLP's `LayerNorm` in one operation. Its 1e-13 on the deviation becomes 1e-26 on the variance."""

    def __init__(self, norm: LayerNorm) -> None:
        super().__init__()
        self.gamma, self.beta = norm.gamma, norm.beta

    def forward(self, tensor: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.layer_norm(tensor, self.gamma.shape, self.gamma, self.beta, eps=1e-26)


def use_cheaper_parts(module: torch.nn.Module) -> None:
    for parent in list(module.modules()):
        for name, child in parent.named_children():
            if type(child) is torch.nn.Dropout:
                setattr(parent, name, Dropout(child.p).train(child.training))
            elif type(child) is LayerNorm:
                setattr(parent, name, FusedLayerNorm(child))
