"""Where a Multi-Team tag decoder looked as it chose each feature."""

from typing import Any

import numpy as np

from morph_allen.analysis.analyzer import Analyzer
from morph_allen.analysis.word import Word
from morph_allen.morphology.forms import clipped, normalised
from morph_allen.morphology.schemes import labels_of

_MOST_WORDS = 100


def attention_maps(analyzer: Analyzer, words: list[Word]) -> list[dict[str, Any]]:
    """For each word, a row of weights for each step: over the `sentence`, and over its `characters` and end mark.

    The list is empty if the decoder has no such attention, or the sentence is too long to draw.
    """
    network, alphabet = analyzer.network, analyzer.network.tag_alphabet
    if alphabet is None or alphabet.ends == alphabet.size or not 0 < len(words) <= _MOST_WORDS:
        return []
    forms = clipped(normalised(word.form for word in words))
    bundles = [analyzer.scheme.parse(word.upos or "_", word.xpos or "_", word.feats) for word in words]
    if not all(set(labels_of(bundle)) <= set(analyzer.manifest.inventory.labels) for bundle in bundles):
        return []
    symbols = [[0, *alphabet.encode(bundle)] for bundle in bundles]
    maps: list[dict[str, Any]] = [
        {"steps": [*labels_of(bundle), "end"], "spelling": list(form), "sentence": [], "characters": []}
        for form, bundle in zip(forms, bundles, strict=True)
    ]
    state = network.start_tags(network.encode([forms], analyzer.treebank))
    for step in range(max(map(len, symbols)) - 1):
        _, state = network.tag_step(state, np.array([own[min(step, len(own) - 1)] for own in symbols]))
        if "sentence_attention" not in state:
            return []
        weights = zip(maps, state["sentence_attention"].tolist(), state["character_attention"].tolist(), strict=True)
        for own, over_sentence, over_characters in weights:
            if step < len(own["steps"]):
                own["sentence"].append(np.round(over_sentence, 3).tolist())
                own["characters"].append(np.round(over_characters[: len(own["spelling"]) + 1], 3).tolist())
    return maps
