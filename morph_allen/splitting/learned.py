"""A splitter that was learned from the treebank. It is a tagger whose words are pieces."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from morph_allen.archive.manifest import Manifest
from morph_allen.archive.members import GRAPH_FOLDER, MANIFEST_NAME
from morph_allen.files.paths import inside
from morph_allen.morphology.folding import Folding
from morph_allen.morphology.forms import clipped
from morph_allen.morphology.schemes import labels_of
from morph_allen.network.arrays import objects
from morph_allen.network.batching import batches
from morph_allen.network.onnx_network import OnnxNetwork
from morph_allen.network.onnx_transformer import OnnxTransformer
from morph_allen.network.protocol import Network
from morph_allen.splitting.clues import ClueTables, Keys
from morph_allen.splitting.expansion import Expander, ExpansionRules
from morph_allen.splitting.labels import CUT, ENDS_SENTENCE, ENDS_TOKEN, SEVERAL, Expansion, Labels
from morph_allen.splitting.pieces import Kind, Pieces, following, preceding

_BATCH_PIECES = 1000
_OVERLAP = 12


@dataclass(frozen=True)
class SplitterFacts:
    """What a splitter knows beside its network.

    `inner_marks` are the marks that the treebank has within tokens, and `final_marks` those that end its sentences.
    """

    tables: ClueTables
    inner_marks: list[str]
    final_marks: list[str]
    ends_without_marks: bool
    joins_over_spaces: bool
    expansion: ExpansionRules

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "SplitterFacts":
        parts: dict[str, Any] = {
            "tables": ClueTables.from_json(stored["tables"]),
            "expansion": ExpansionRules(**stored["expansion"]),
        }
        return cls(**stored | parts)

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"tables": self.tables.to_json(), "expansion": vars(self.expansion)}


class LearnedLabeller:
    def __init__(self, network: Network, manifest: Manifest) -> None:
        inventory = manifest.inventory
        self._network, self._facts = network, SplitterFacts.from_json(manifest.splitter or {})
        self._inner_marks = frozenset(self._facts.inner_marks)
        self._expander = Expander(network, manifest, self._facts.expansion)
        self._keys = Keys(inventory.casing.lower_all)
        self._bundles = objects(inventory.bundles)
        # shape: (num_bundles, num_labels)
        labels = ENDS_TOKEN, ENDS_SENTENCE, SEVERAL, CUT
        self._has = np.array(
            [[label in labels_of(bundle) for label in labels] for bundle in inventory.bundles], np.float32
        )
        self._expanding = self._has[:, 2:].any(axis=1)
        self.expands = SEVERAL in inventory.labels
        self._folding = Folding(inventory.alphabet)

    @classmethod
    def from_files(cls, files: Mapping[str, bytes], transformer: OnnxTransformer | None = None) -> "LearnedLabeller":
        manifest = Manifest.parse(files[MANIFEST_NAME])
        network = OnnxNetwork(inside(GRAPH_FOLDER, files), manifest.inventory, manifest.exported or {}, transformer)
        return cls(network, manifest)

    def fold(self, forms: list[str]) -> list[str]:
        return self._folding(forms)

    def label(self, pieces: Pieces, lengths: np.ndarray, must_end: np.ndarray, is_given: bool = False) -> Labels:
        is_last = np.zeros(len(must_end), dtype=bool)
        is_last[lengths.cumsum() - 1] = True
        keys, shapes = self._keys(pieces)
        clues = self._facts.tables.clues(keys, shapes, pieces.is_spaced, is_last)
        forms = self._facts.expansion.without_marks(pieces.forms.tolist())
        chances, expanding_bundles = self._chances(forms, lengths, clues)
        token, sentence, several, cut = chances.T
        ends_token = must_end if is_given else must_end | (token > 0.5) | self._cannot_go_on(pieces)
        expanding = several if is_given else several + cut
        rows = (ends_token & (expanding > Expander.LEAST_CHANCE * token) & ~pieces.are(Kind.ALONE)).nonzero()[0]
        token_ends = ends_token.nonzero()[0]
        firsts = np.append(0, token_ends + 1)[token_ends.searchsorted(rows)]
        tokens = list(map(pieces.text_of, firsts.tolist(), rows.tolist()))
        found = self._expander(tokens, self._bundles[expanding_bundles[rows]].tolist(), expanding[rows] / token[rows])
        expansions = {
            row: Expansion(words, is_cut=not is_given and cut[row] > several[row])
            for row, words in zip(rows.tolist(), found, strict=True)
            if words
        }
        return Labels(ends_token, self._credible_ends(pieces, ends_token & (sentence > 0.5 * token)), expansions)

    def _chances(self, forms: list[str], lengths: np.ndarray, clues: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The probability of each label, and the likeliest of the bundles that expand a token."""
        chances, best = np.empty((len(forms), self._has.shape[1]), np.float32), np.zeros(len(forms), np.int64)
        for batch in batches(clipped(forms), lengths.tolist(), _BATCH_PIECES, _OVERLAP):
            words = self._network.encode(batch.sentences, 0, clues[batch.read])
            scores, _ = self._network.tag_step(self._network.start_tags(words), np.zeros(len(batch.read), np.int64))
            probabilities = np.exp(scores[batch.rows])
            chances[batch.positions] = probabilities @ self._has
            if self._expanding.any():
                best[batch.positions] = (probabilities * self._expanding).argmax(axis=1)
        return chances, best

    def _credible_ends(self, pieces: Pieces, ends_sentence: np.ndarray) -> np.ndarray:
        """On text unlike the treebank's, the network may end a sentence where the treebank never does."""
        is_usual = pieces.are(Kind.STOP | Kind.ELLIPSIS | Kind.QUOTE | Kind.CLOSING)
        if self._facts.ends_without_marks:
            is_usual |= pieces.are(Kind.WORD)
        doubtful = ends_sentence & ~is_usual
        ends_sentence[doubtful] = [form in self._facts.final_marks for form in pieces.forms[doubtful].tolist()]
        return ends_sentence

    def _cannot_go_on(self, pieces: Pieces) -> np.ndarray:
        """Where the treebank has never had a token go on, the network's view rests on nothing."""
        is_strange = ~pieces.are(Kind.WORD)
        is_strange[is_strange] = [form not in self._inner_marks for form in pieces.forms[is_strange].tolist()]
        is_number = pieces.are(Kind.NUMBER)
        is_strange &= ~(preceding(is_number & ~pieces.is_spaced) & ~pieces.is_spaced & following(is_number))
        return is_strange | following(is_strange) | (pieces.is_spaced & (not self._facts.joins_over_spaces))
