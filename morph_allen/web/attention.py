"""Where a Multi-Team tag decoder looked as it chose each feature."""

from typing import Any

import numpy as np

from morph_allen.analysis.analyzer import Analyzer
from morph_allen.morphology.forms import clipped, normalised
from morph_allen.morphology.glossary import spelt_out
from morph_allen.morphology.schemes import Bundle, labels_of

# In a longer sentence, the map covers the words around the one that is asked about.
_MOST_WORDS = 200


def attention_maps(analyzer: Analyzer, forms: list[str], position: int, bundle: Bundle) -> dict[str, Any] | None:
    """A row of weights for each step: over the `sentence`, and over the word's `characters` and an end mark.

    `None` if the decoder has no such attention, or could not emit the bundle.
    """
    network, alphabet = analyzer.network, analyzer.network.tag_alphabet
    is_known = set(labels_of(bundle)) <= set(analyzer.manifest.inventory.labels)
    if alphabet is None or alphabet.ends == alphabet.size or not is_known:
        return None
    first = max(0, min(position - _MOST_WORDS // 2, len(forms) - _MOST_WORDS))
    forms, position = clipped(normalised(forms[first : first + _MOST_WORDS])), position - first
    state = network.start_tags(network.encode([forms], analyzer.treebank))
    over_sentence, over_characters = [], []
    for symbol in [0, *alphabet.encode(bundle)][:-1]:
        _, state = network.tag_step(state, np.full(len(forms), symbol))
        if "sentence_attention" not in state:
            return None
        over_sentence.append(state["sentence_attention"][position].tolist())
        over_characters.append(state["character_attention"][position].tolist()[: len(forms[position]) + 1])
    return {
        "steps": [*map(spelt_out, labels_of(bundle)), "end"],
        "words": forms,
        "spelling": list(forms[position]),
        "sentence": over_sentence,
        "characters": over_characters,
    }
