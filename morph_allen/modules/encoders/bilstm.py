"""A bidirectional LSTM that needs no packing, so it is fast on a CPU and exports with free lengths."""

import torch
from allennlp.modules import Seq2SeqEncoder

from morph_allen.modules.dropout import Dropout


@Seq2SeqEncoder.register("residual_bilstm")
class ResidualBiLstm(Seq2SeqEncoder):
    """The backward direction reads each sequence reversed in place, so padding comes last for both.

    `hidden_size` is for each direction. A layer adds its input to its output where their sizes agree.
    """

    def __init__(self, input_size: int, hidden_size: int, num_layers: int = 1, dropout: float = 0.0) -> None:
        super().__init__()
        self._sizes = [input_size] + [2 * hidden_size] * num_layers
        self._forwards, self._backwards = (
            torch.nn.ModuleList(torch.nn.LSTM(size, hidden_size) for size in self._sizes[:-1]) for _ in range(2)
        )
        self._dropout = Dropout(dropout)

    def get_input_dim(self) -> int:
        return self._sizes[0]

    def get_output_dim(self) -> int:
        return self._sizes[-1]

    def is_bidirectional(self) -> bool:
        return True

    def forward(self, inputs: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        batch_size, length = mask.shape
        steps = torch.arange(length, device=mask.device).unsqueeze(1)
        mirrored = torch.where(mask.T, mask.long().sum(1) - 1 - steps, steps)
        # Rows of the flattened states. shape: (length, batch_size)
        reversal = mirrored * batch_size + torch.arange(batch_size, device=mask.device)

        def reverse(states: torch.Tensor) -> torch.Tensor:
            return torch.nn.functional.embedding(reversal, states.flatten(0, 1))

        # shape: (length, batch_size, dim)
        states = inputs.transpose(0, 1).contiguous()
        for layer, (forward, backward) in enumerate(zip(self._forwards, self._backwards, strict=True)):
            read = self._dropout(states) if layer else states
            output = torch.cat([forward(read)[0], reverse(backward(reverse(read))[0])], dim=-1)
            states = states + output if self._sizes[layer] == self._sizes[layer + 1] else output
        return states.transpose(0, 1)
