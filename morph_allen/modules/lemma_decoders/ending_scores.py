"""Scores for the endings, each of which finishes a lemma in one action."""

import torch

from morph_allen.morphology.edits import LONGEST_CUT, EditAlphabet


class EndingScores(torch.nn.Module):
    """An ending has its own weights, those of its parts, and the score for copying as far as it does."""

    _parts: torch.Tensor
    _cuts: torch.Tensor

    def __init__(self, alphabet: EditAlphabet, input_dim: int) -> None:
        super().__init__()
        cuts = torch.zeros(LONGEST_CUT + 1, alphabet.first_move)
        symbols_by_part: dict[tuple, list[int]] = {}
        for ending, symbol in alphabet.endings.items():
            cuts[ending.cut, symbol] = 1
            for part in (*ending._asdict().items(), ending[:2]):
                symbols_by_part.setdefault(part, []).append(symbol)
        parts = torch.zeros(len(symbols_by_part), alphabet.first_move)
        for row, symbols in zip(parts, symbols_by_part.values(), strict=True):
            row[symbols] = 1
        self.register_buffer("_parts", parts, persistent=False)
        self.register_buffer("_cuts", cuts, persistent=False)
        self._part_weights = torch.nn.Parameter(torch.zeros(input_dim, len(parts)))

    def forward(
        self, features: torch.Tensor, copies: torch.Tensor, lengths: torch.Tensor, own: torch.nn.Linear
    ) -> torch.Tensor:
        """Adds to what `own` gives each symbol. `copies` has a score for each position, and none can copy to 0."""
        # shape: (num_words, num_cuts)
        by_cut = copies.gather(1, (lengths - torch.arange(LONGEST_CUT + 1, device=lengths.device)).clamp(min=0))
        # One matrix, which the export computes once. shape: (input_dim + num_cuts, num_symbols)
        weights = torch.cat([own.weight.T + self._part_weights @ self._parts, self._cuts])
        return torch.addmm(own.bias, torch.cat([features, by_cut], dim=-1), weights)
