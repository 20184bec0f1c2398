"""What a splitter says of each piece. A learned one says it as a bundle of these labels."""

from typing import NamedTuple, Protocol

import numpy as np

from morph_allen.splitting.pieces import Pieces

GOES_ON, ENDS_TOKEN, ENDS_SENTENCE = "goes-on", "ends-token", "ends-sentence"
# The token holds several words or, if it is to be cut, several tokens that meet inside a piece: "do" and "n't".
SEVERAL, CUT = "several", "cut"


class Expansion(NamedTuple):
    """`words` are folded. With `is_cut`, they are tokens of their own."""

    words: list[str]
    is_cut: bool


class Labels(NamedTuple):
    """`expansions` are by the row of a token's last piece."""

    ends_token: np.ndarray
    ends_sentence: np.ndarray
    expansions: dict[int, Expansion]


class Labeller(Protocol):
    # Whether any token can hold several words.
    expands: bool

    def fold(self, forms: list[str]) -> list[str]: ...

    def label(self, pieces: Pieces, lengths: np.ndarray, must_end: np.ndarray, is_given: bool = False) -> Labels:
        """`lengths` are those of the segments, each of which is read by itself.

        A token ends wherever it `must_end` and, if the tokens are given, nowhere else.
        """
