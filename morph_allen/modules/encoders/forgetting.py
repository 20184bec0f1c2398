"""Training as if the treebank were smaller, so that the network meets unseen words as it will in use."""

import torch
from allennlp.common import FromParams

from morph_allen.modules.token_embedders.embedder import Tensors
from morph_allen.morphology.inventory import Inventory


class Forgetting(torch.nn.Module, FromParams):
    """Draws one threshold for each form, and hides the word and all its affixes whose counts are below it.

    Dropped one by one, some of a rare word's long affixes nearly always remain, and give the word away.
    What was seen n times is hidden with probability `alpha / (alpha + n ** exponent)`. With the exponent 1,
    that is the word dropout of Kiperwasser and Goldberg (2016).
    A larger `word_alpha` hides words more often than affixes.
    """

    def __init__(
        self, inventory: Inventory, alpha: float = 1.0, exponent: float = 1.0, word_alpha: float | None = None
    ) -> None:
        super().__init__()
        counts = inventory.prefix_counts, inventory.suffix_counts, inventory.word_counts
        alphas = alpha, alpha, alpha if word_alpha is None else word_alpha
        for name, own, alpha in zip(("prefixes", "suffixes", "words"), counts, alphas, strict=True):
            self.register_buffer(name, alpha / (alpha + torch.tensor([1, *own]) ** exponent), persistent=False)

    def forward(self, forms: Tensors) -> Tensors:
        if not self.training:
            return forms
        draws = torch.rand(forms["words"].shape, device=forms["words"].device)
        # The transposes put the forms on the last axis, whether there is one id for each or several.
        return forms | {
            name: forms[name] * (rates[forms[name]].t() < draws).t() for name, rates in self.named_buffers()
        }
