"""What tag and lemma decoders share. A decoder defines one step; training and search are both built from it."""

from collections.abc import Sequence

import numpy as np
import torch

from morph_allen.modules.token_embedders.embedder import Tensors

IMPOSSIBLE = -1e4


class Decoder(torch.nn.Module):
    """`teacher_forcing` is the chance, at each training step, that a word reads the gold symbol and not its own."""

    # Whether it reads `EncodedWords.sentence`, which costs memory to provide.
    attends_to_sentence = False

    def __init__(self, teacher_forcing: float = 1.0, label_smoothing: float = 0.0) -> None:
        super().__init__()
        self.teacher_forcing = teacher_forcing
        self._label_smoothing = label_smoothing

    def step(self, state: Tensors, previous: torch.Tensor) -> tuple[torch.Tensor, Tensors]:
        """Returns scores for each row's next symbol, and the entries of the state that have changed.

        Every tensor of the state has one row a word. `previous` is 0 at the first step.
        """
        raise NotImplementedError

    def loss(self, state: Tensors, targets: Sequence[list[int]]) -> tuple[torch.Tensor, torch.Tensor]:
        """The summed negative log-likelihood, and the best symbols at each step. Targets come longest first."""
        gold, lengths = padded(targets, next(self.parameters()).device)
        previous, best = torch.zeros_like(gold[:, 0]), torch.zeros_like(gold)
        total = torch.zeros((), device=gold.device)
        for step in range(gold.size(1)):
            # Words that have finished are at the end, and drop out.
            if (active := int((lengths > step).sum())) < len(previous):
                state, previous = {name: tensor[:active] for name, tensor in state.items()}, previous[:active]
            scores, changed = self.step(state, previous)
            state, previous = state | changed, gold[:active, step]
            total = total + self.symbol_loss(scores, previous)
            best[:active, step] = scores.argmax(-1)
            if self.training and self.teacher_forcing < 1:
                forced = torch.rand(active, device=gold.device) < self.teacher_forcing
                previous = torch.where(forced, previous, best[:active, step])
        return total, best

    def symbol_loss(self, scores: torch.Tensor, gold: torch.Tensor) -> torch.Tensor:
        log_probabilities = scores.float().log_softmax(-1)
        loss = torch.nn.functional.nll_loss(log_probabilities, gold, reduction="sum")
        if not self._label_smoothing:
            return loss
        possible = scores.detach() > IMPOSSIBLE / 2
        spread = -((log_probabilities * possible).sum(-1) / possible.sum(-1)).sum()
        return torch.lerp(loss, spread, self._label_smoothing)


def padded(sequences: Sequence[list[int]], device: torch.device) -> tuple[torch.Tensor, np.ndarray]:
    lengths = np.fromiter(map(len, sequences), np.int64)
    table = np.zeros((len(lengths), lengths.max()), dtype=np.int64)
    table[np.arange(lengths.max()) < lengths[:, None]] = [symbol for sequence in sequences for symbol in sequence]
    return torch.from_numpy(table).to(device, non_blocking=True), lengths
