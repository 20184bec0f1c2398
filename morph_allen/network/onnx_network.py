"""The network as exported ONNX graphs, which start in a fraction of the time that torch takes."""

from collections.abc import Mapping
from itertools import chain

import numpy as np

from morph_allen.files.paths import inside
from morph_allen.morphology.alphabets import LEMMA_ALPHABETS, TAG_ALPHABETS
from morph_allen.morphology.inventory import Inventory
from morph_allen.morphology.schemes import Bundle
from morph_allen.network.arrays import each, objects
from morph_allen.network.featuriser import Featuriser, sentence_layout
from morph_allen.network.graph import Graph
from morph_allen.network.onnx_transformer import TRANSFORMER, OnnxTransformer
from morph_allen.network.protocol import State
from morph_allen.network.row_cache import RowCache

_CACHED_FORMS = 20_000
_FORMS_A_CALL = 256


def graph_name(graph: str) -> str:
    return f"{graph}.onnx"


class OnnxNetwork:
    lemmas_need_context = False
    batch_scale = 1

    def __init__(
        self,
        files: Mapping[str, bytes],
        inventory: Inventory,
        alphabets: Mapping[str, str | None],
        transformer: OnnxTransformer | None = None,
    ) -> None:
        """`transformer` stands in where the graphs need one and the files have none."""
        tags, lemmas = alphabets["tags"], alphabets["lemmas"]
        self.tag_alphabet = TAG_ALPHABETS[tags](inventory) if tags else None
        self.lemma_alphabet = LEMMA_ALPHABETS[lemmas](inventory) if lemmas else None
        names = ["forms", "context", "tag_step"] * bool(tags) + ["lemma_start", "lemma_step"] * bool(lemmas)
        self._graphs = {name: Graph(files[graph_name(name)]) for name in names}
        own = inside(TRANSFORMER, files)
        self.transformer = OnnxTransformer(own) if own else transformer
        self._featuriser = Featuriser(inventory)
        self._forms = RowCache(self._embed, _CACHED_FORMS)

    def encode(self, sentences: list[list[str]], treebank: int, clues: np.ndarray | None = None) -> State:
        """The exported context graph ends with the tag decoder's start."""
        if self.tag_alphabet is None:
            return {}
        layout = sentence_layout(sentences, self._forms.rows(list(chain.from_iterable(sentences))), clues=clues)
        treebanks = np.full(len(sentences), treebank, dtype=np.int64)
        if self.transformer and TRANSFORMER in self._graphs["context"].inputs:
            layout[TRANSFORMER] = self.transformer(sentences)
        return self._graphs["context"](
            layout | {"form_vectors": self._forms.columns[0], "sentence_treebanks": treebanks}
        )

    def start_tags(self, words: State) -> State:
        return words

    def tag_step(self, state: State, previous: np.ndarray) -> tuple[np.ndarray, State]:
        return self._step("tag_step", state, previous)

    def start_lemmas(self, forms: list[str], bundles: list[Bundle], treebank: int, words: State | None) -> State:
        return self._graphs["lemma_start"](self._featuriser.lemma_inputs(forms, bundles, [treebank] * len(forms)))

    def lemma_step(self, state: State, previous: np.ndarray) -> tuple[np.ndarray, State]:
        return self._step("lemma_step", state, previous)

    def _step(self, graph: str, state: State, previous: np.ndarray) -> tuple[np.ndarray, State]:
        changed = self._graphs[graph](state | {"previous": previous})
        return changed.pop("log_probabilities"), state | changed

    def _embed(self, forms: list[str]) -> list[np.ndarray]:
        """Forms of like length share a call, which saves padding."""
        order = each(len, forms, np.int64).argsort()
        ordered = objects(forms)[order].tolist()
        parts = [
            self._graphs["forms"](self._featuriser.forms(ordered[start : start + _FORMS_A_CALL]))["form_vectors"]
            for start in range(0, len(forms), _FORMS_A_CALL)
        ]
        return [np.concatenate(parts)[order.argsort()]]
