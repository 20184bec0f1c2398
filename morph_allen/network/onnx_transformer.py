"""A frozen transformer on ONNX Runtime. Training reads the same vectors as annotating does."""

import json
import threading
from collections.abc import Mapping

import numpy as np

from morph_allen.errors import import_extra
from morph_allen.network.graph import Graph
from morph_allen.network.subwords import Framing, Subwords

# The folder of its files among the graphs, and the name of its vectors among the context graph's inputs.
TRANSFORMER = "transformer"
GRAPH_NAME, TOKENIZER_NAME, FRAMING_NAME = "layers.onnx", "tokenizer.json", "framing.json"
# The table of subwords is most of the weights. It stays out of the graph, so that it is held only once.
TABLE_NAME, SCALES_NAME = "table.int8", "scales.float32"


class OnnxTransformer:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        tokenizer = import_extra("tokenizers", "transformers").Tokenizer.from_buffer(files[TOKENIZER_NAME])
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # A word that is spelt "</s>" is only a word.

        def encode(texts: list[str]) -> list[list[int]]:
            return [tokenizer.encode(text, add_special_tokens=False).ids for text in texts]

        self._subwords = Subwords(encode, Framing(**json.loads(files[FRAMING_NAME])))
        self._scales = np.frombuffer(files[SCALES_NAME], "<f4")[:, None]
        self._table = np.frombuffer(files[TABLE_NAME], np.int8).reshape(len(self._scales), -1)
        self._graph = Graph(files[GRAPH_NAME])
        self._lock = threading.Lock()  # A model shares this with its splitter.

    def __call__(self, sentences: list[list[str]]) -> np.ndarray:
        """Returns shape (num_words, dim)."""
        with self._lock:
            windows = self._subwords(sentences)
        # int8 takes its scale from all of an input. So each window has its own call, and no batch can affect it.
        states = [
            self._graph({"subwords": (self._table[ids] * self._scales[ids])[None]})["states"][0] for ids in windows.ids
        ]
        offsets = np.cumsum([0, *map(len, states)])
        # shape: (num_subwords, dim)
        vectors = np.concatenate(states)[offsets[windows.rows] + windows.columns]
        counts = np.bincount(windows.words)
        means = np.add.reduceat(vectors, counts.cumsum() - counts) / counts[:, None].astype(np.float32)
        return np.hstack([means, vectors[windows.lasts]]) if self._subwords.framing.with_last else means
