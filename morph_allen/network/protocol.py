"""What the Analyzer asks of a neural network. The torch model answers it, and so do its ONNX graphs."""

from typing import Any, Protocol

import numpy as np

from morph_allen.corpus.sentence import LEMMA
from morph_allen.morphology.alphabets import LemmaAlphabet, TagAlphabet
from morph_allen.morphology.inventory import Inventory
from morph_allen.morphology.schemes import Bundle
from morph_allen.network.onnx_transformer import OnnxTransformer

# Arrays or tensors, each with one row for a word or a hypothesis. Only the network looks inside them.
State = dict[str, Any]


class Network(Protocol):
    """A step takes each row's last symbol (0 at first) and returns the log-probabilities of its next one.

    An alphabet is `None` where the model has no such decoder.
    """

    tag_alphabet: TagAlphabet | None
    lemma_alphabet: LemmaAlphabet | None
    lemmas_need_context: bool
    # One that runs on ONNX Runtime, which a splitter can share.
    transformer: OnnxTransformer | None

    @property
    def batch_scale(self) -> int:
        """How many times larger than the settings say a batch may be."""

    def encode(self, sentences: list[list[str]], treebank: int, clues: np.ndarray | None = None) -> State:
        """`clues` has a row of ids for each word, for an encoder that takes them."""

    def start_tags(self, words: State) -> State: ...

    def tag_step(self, state: State, previous: np.ndarray) -> tuple[np.ndarray, State]: ...

    def start_lemmas(self, forms: list[str], bundles: list[Bundle], treebank: int, words: State | None) -> State: ...

    def lemma_step(self, state: State, previous: np.ndarray) -> tuple[np.ndarray, State]: ...


def select(state: State, rows: Any) -> State:
    return {name: values[rows] for name, values in state.items()}


def predicted_columns(network: Network, inventory: Inventory) -> list[int]:
    """The CoNLL-U columns that the treebank annotates, and that the network has a decoder for."""
    return [c for c in inventory.columns if (network.lemma_alphabet if c == LEMMA else network.tag_alphabet)]
