"""The one step before the network: folding, and the case of sentences whose own case says nothing."""

from typing import NamedTuple

import numpy as np

from morph_allen.decoding.settings import SearchSettings
from morph_allen.morphology.folding import Folding
from morph_allen.morphology.forms import normalised
from morph_allen.morphology.inventory import Inventory
from morph_allen.morphology.lexicon import Lexicon
from morph_allen.morphology.recasing import Recaser
from morph_allen.network.batching import spans


class Prepared(NamedTuple):
    """`folded` forms still have their own case. The network reads `forms`, and which words are `is_caseless`."""

    folded: list[str]
    forms: list[str]
    is_caseless: np.ndarray


class Preparation:
    def __init__(self, inventory: Inventory, lexicon: Lexicon, settings: SearchSettings) -> None:
        self.fold = Folding(inventory.alphabet) if settings.fold else normalised
        self.recaser = Recaser(inventory.casing, lexicon)
        self._settings = settings

    def __call__(self, written: list[str], lengths: list[int]) -> Prepared:
        folded = self.fold(written)
        forms, is_caseless, recaser = folded.copy(), np.zeros(len(folded), dtype=bool), self.recaser
        reads_caseless = self._settings.caseless_rate > 0
        for start, end in spans(lengths if self._settings.recase else []):
            own = folded[start:end]
            if recaser.is_in_capitals(own):
                forms[start:end], is_caseless[start:end] = (
                    recaser.lowered(own) if reads_caseless else recaser.usual(own),
                    True,
                )
            elif reads_caseless and recaser.is_in_small_letters(own):
                is_caseless[start:end] = True
        return Prepared(folded, forms, is_caseless)
