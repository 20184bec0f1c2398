import torch

from morph_allen.modules.encoders.encoder import EncodedWords
from morph_allen.modules.tag_decoders.tag_decoder import TagDecoder
from morph_allen.morphology.inventory import Inventory


@TagDecoder.register("cosine")
class CosineTagDecoder(TagDecoder):
    """Chooses the bundle whose prototype is nearest to the word."""

    def __init__(self, inventory: Inventory, context_dim: int, scale: float = 10.0) -> None:
        super().__init__()
        self._prototypes = torch.nn.Parameter(torch.randn(len(inventory.bundles), context_dim))
        self._scale = scale

    def forward(self, words: EncodedWords) -> torch.Tensor:
        normalize = torch.nn.functional.normalize
        # shape: (num_words, num_bundles)
        return self._scale * normalize(words.in_context) @ normalize(self._prototypes).T
