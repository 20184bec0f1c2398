"""Scores for the endings, each of which finishes a lemma in one action."""

import torch

from morph_allen.modules.row_sums import PartSums
from morph_allen.morphology.edits import LONGEST_CUT, EditAlphabet


class EndingScores(torch.nn.Module):
    """An ending has its own weights, those of its parts, and the score for copying as far as it does."""

    _cuts: torch.Tensor

    def __init__(self, alphabet: EditAlphabet, input_dim: int) -> None:
        super().__init__()
        cuts = torch.zeros(LONGEST_CUT + 1, alphabet.first_move)
        part_ids: dict[tuple, int] = {}
        parts: list[list[int]] = [[] for _ in range(alphabet.first_move)]
        for ending, symbol in alphabet.endings.items():
            cuts[ending.cut, symbol] = 1
            for part in (*ending._asdict().items(), ending[:2]):
                parts[symbol].append(part_ids.setdefault(part, len(part_ids)))
        self._by_symbol = PartSums(parts)
        self.register_buffer("_cuts", cuts, persistent=False)
        self._part_weights = torch.nn.Parameter(torch.zeros(input_dim, len(part_ids)))

    def forward(
        self, features: torch.Tensor, copies: torch.Tensor, lengths: torch.Tensor, own: torch.nn.Linear
    ) -> torch.Tensor:
        """Adds to what `own` gives each symbol. `copies` has a score for each position, and none can copy to 0."""
        # shape: (num_words, num_cuts)
        by_cut = copies.gather(1, (lengths - torch.arange(LONGEST_CUT + 1, device=lengths.device)).clamp(min=0))
        # One matrix, which the export computes once. shape: (input_dim + num_cuts, num_symbols)
        weights = torch.cat([own.weight.T + self._by_symbol(self._part_weights), self._cuts])
        return torch.addmm(own.bias, torch.cat([features, by_cut], dim=-1), weights)
