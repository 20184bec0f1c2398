"""The two training losses. A gap in the annotation gives context, but no loss."""

import os
import random
from collections.abc import Mapping
from typing import NamedTuple

import torch

from morph_allen.models.torch_network import TorchNetwork
from morph_allen.modules.encoders.encoder import EncodedWords
from morph_allen.morphology.forms import is_learnable
from morph_allen.morphology.schemes import EMPTY_BUNDLE, Bundle


class GoldWord(NamedTuple):
    form: str
    bundle: Bundle | None
    lemma: str | None
    treebank: int


def tag_loss(
    network: TorchNetwork, words: list[GoldWord], encoded: EncodedWords, gold_rate: float
) -> tuple[torch.Tensor | float, list[GoldWord]]:
    """The summed loss, and the words with the predicted bundle in place of the gold one at the rate `1 - gold_rate`."""
    decoder, alphabet = network.tag_decoder, network.tag_alphabet
    assert decoder is not None and alphabet is not None
    targets = {row: alphabet.encode(word.bundle) for row, word in enumerate(words) if word.bundle is not None}
    if not targets:
        return 0.0, words
    rows = _longest_first(targets)
    state = decoder.start(encoded.select(rows))
    loss, best = decoder.loss(state, [targets[row] for row in rows])
    if gold_rate < 1:
        words = words.copy()
        for row, bundle in zip(rows, alphabet.decode(best.T.tolist()), strict=True):
            if random.random() >= gold_rate:
                words[row] = words[row]._replace(bundle=bundle)
    return loss, words


def lemma_loss(
    network: TorchNetwork,
    words: list[GoldWord],
    encoded: EncodedWords | None,
    keep_rates: Mapping[str, float],
    synthetic_rate: float,
) -> torch.Tensor | float:
    """The summed loss. `keep_rates` gives the chance that a frequent form takes part."""
    decoder, alphabet = network.lemma_decoder, network.lemma_alphabet
    assert decoder is not None and alphabet is not None
    if not decoder.needs_context:
        words = [word for word in dict.fromkeys(words) if random.random() < keep_rates.get(word.form, 1.0)]
        words = [_with_new_stem(w, random.choice(words).form) if random.random() < synthetic_rate else w for w in words]
    targets = {
        row: alphabet.encode(word.form, word.lemma)
        for row, word in enumerate(words)
        if word.lemma is not None and is_learnable(word.form, word.lemma)
    }
    if not targets:
        return 0.0
    rows = _longest_first(targets)
    context = None
    if encoded and decoder.needs_context:
        context = encoded.select(rows)
    forms, bundles, _, treebanks = map(list, zip(*(words[row] for row in rows), strict=True))
    state = network.lemma_state(forms, [bundle or EMPTY_BUNDLE for bundle in bundles], treebanks, context)
    return decoder.loss(state, [targets[row] for row in rows])[0]


def _with_new_stem(word: GoldWord, other: str) -> GoldWord:
    """The word with the start of what form and lemma share replaced by letters from another form."""
    shared = len(os.path.commonprefix([word.form, word.lemma or ""]))
    if shared < 4 or not other.isalpha():
        return word
    cut, start = random.randint(2, shared - 2), word.form[0] + other[1 : random.randint(2, len(other) + 1)]
    return word._replace(form=start + word.form[cut:], lemma=start + (word.lemma or "")[cut:])


def _longest_first(targets: dict[int, list[int]]) -> list[int]:
    return sorted(targets, key=lambda row: -len(targets[row]))
