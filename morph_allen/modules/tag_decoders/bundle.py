"""The tag decoder of the `default` and `accurate` recipes."""

import torch

from morph_allen.modules.decoder import IMPOSSIBLE
from morph_allen.modules.encoders.encoder import EncodedWords
from morph_allen.modules.row_sums import PartSums
from morph_allen.modules.tag_decoders.tag_decoder import TagDecoder
from morph_allen.morphology.inventory import Inventory
from morph_allen.morphology.schemes import labels_of


@TagDecoder.register("bundle")
class BundleTagDecoder(TagDecoder):
    """Scores a whole bundle by its own weights plus those of its features, so rare bundles borrow from common ones.

    Each treebank has its own bias for each bundle, and can take no bundle with a feature that it never uses.
    With `hidden_dim`, it also reads a hidden layer, in which the two directions of a BiLSTM can meet.
    """

    _forbidden: torch.Tensor

    def __init__(
        self, inventory: Inventory, context_dim: int, label_smoothing: float = 0.0, hidden_dim: int = 0
    ) -> None:
        super().__init__(label_smoothing=label_smoothing)
        self._hidden = torch.nn.Linear(context_dim, hidden_dim) if hidden_dim else None
        context_dim += hidden_dim
        bundles = [set(labels_of(bundle)) for bundle in inventory.bundles]
        ids = {label: index for index, label in enumerate(inventory.labels)}
        self._by_bundle = PartSums([sorted(ids[label] for label in bundle if label in ids) for bundle in bundles])
        allowed = torch.tensor(
            [[bundle <= own for bundle in bundles] for own in map(set, inventory.labels_by_treebank)]
        )
        self.register_buffer("_forbidden", IMPOSSIBLE * ~allowed, persistent=False)
        self._bundles = torch.nn.Parameter(torch.zeros(context_dim, len(bundles)))
        self._features = torch.nn.Parameter(torch.randn(context_dim, len(inventory.labels)) * 0.02)
        self._biases = torch.nn.Parameter(torch.zeros(allowed.shape))

    def forward(self, words: EncodedWords) -> torch.Tensor:
        vectors = words.in_context
        if self._hidden:
            vectors = torch.cat([vectors, self._hidden(vectors).relu()], dim=-1)
        # shape: (context_dim, num_bundles)
        weights = self._bundles + self._by_bundle(self._features)
        # shape: (num_treebanks, num_bundles)
        biases = self._biases + self._forbidden
        biases = biases[0] if len(self._biases) == 1 else torch.nn.functional.embedding(words.treebanks, biases)
        # shape: (num_words, num_bundles)
        return vectors @ weights + biases
