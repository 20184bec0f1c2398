"""Sums of a table's rows, in the form that is fastest for training and for the exported graph."""

from collections.abc import Sequence

import torch


def summed_rows(table: torch.nn.Embedding, ids: torch.Tensor) -> torch.Tensor:
    """Sums over the last axis of `ids`, whose size must be the same in every call of an exported graph."""
    if not torch.jit.is_tracing():
        return table(ids).sum(-2)
    # ONNX Runtime is slow to gather all the rows first and then to reduce an inner axis.
    first, *rest = (table(ids[..., column]) for column in range(int(ids.size(-1))))
    return sum(rest, first)


class PartSums(torch.nn.Module):
    """Gives each thing the sum of its parts' vectors. `parts` has their numbers for each thing.

    A product with a matrix of memberships would do the same, but with a thousand tags it takes most of training.
    """

    _rows: torch.Tensor

    def __init__(self, parts: Sequence[Sequence[int]]) -> None:
        super().__init__()
        width = max(1, *map(len, parts))
        # Row 0 of the table is zero, and pads.
        rows = [[part + 1 for part in own] + [0] * (width - len(own)) for own in parts]
        self.register_buffer("_rows", torch.tensor(rows), persistent=False)

    def forward(self, vectors: torch.Tensor) -> torch.Tensor:
        """From shape (dim, num_parts) to (dim, num_things)."""
        table = torch.cat([vectors.new_zeros(1, len(vectors)), vectors.T])
        if torch.jit.is_tracing():  # The export would turn a bag into a loop.
            return torch.nn.functional.embedding(self._rows, table).sum(1).T
        return torch.nn.functional.embedding_bag(self._rows, table, mode="sum", padding_idx=0).T
