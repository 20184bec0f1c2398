"""The two training losses. A gap in the annotation gives context, but no loss."""

import os
import random
from collections.abc import Mapping, Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np
import torch

from morph_allen.models.torch_network import TorchNetwork
from morph_allen.modules.decoder import IMPOSSIBLE
from morph_allen.modules.encoders.encoder import EncodedWords
from morph_allen.morphology.forms import is_learnable
from morph_allen.morphology.givens import ANY_TAGS
from morph_allen.morphology.patterns import TagPattern
from morph_allen.morphology.schemes import EMPTY_BUNDLE, Bundle
from morph_allen.morphology.treebank import Example
from morph_allen.network.arrays import numbered_distinct


class GoldWord(NamedTuple):
    form: str
    bundle: Bundle | None
    lemma: str | None
    pattern: TagPattern | None
    treebank: int


def gold_words(examples: Sequence[Example]) -> list[GoldWord]:
    return [
        word
        for own in examples
        for word in map(
            GoldWord,
            own.tokens or own.forms,
            own.bundles,
            own.lemmas,
            own.patterns or repeat(None),
            repeat(own.treebank),
        )
    ]


def tag_loss(
    network: TorchNetwork, words: list[GoldWord], encoded: EncodedWords, gold_rate: float
) -> tuple[torch.Tensor | float, list[GoldWord]]:
    """The summed loss, and the words with the predicted bundle in place of the gold one at the rate `1 - gold_rate`."""
    decoder, alphabet = network.tag_decoder, network.tag_alphabet
    assert decoder is not None and alphabet is not None
    targets = {}
    for row, word in enumerate(words):
        if word.bundle is not None:
            try:
                targets[row] = alphabet.encode(word.bundle)
            except KeyError:  # A dev sentence may have a bundle that training lacks.
                continue
    loss: torch.Tensor | float = 0.0
    if targets:
        rows = _longest_first(targets)
        loss, best = decoder.loss(decoder.start(encoded.select(rows)), [targets[row] for row in rows])
        if gold_rate < 1:
            words = words.copy()
            for row, bundle in zip(rows, alphabet.decode(best.T.tolist()), strict=True):
                if random.random() >= gold_rate:
                    words[row] = words[row]._replace(bundle=bundle)
    if decoder.alphabet == "bundles" and len(targets) < len(words):
        partial, words = _partial_tag_loss(network, words, encoded)
        loss = loss + partial
    return loss, words


def _partial_tag_loss(
    network: TorchNetwork, words: list[GoldWord], encoded: EncodedWords
) -> tuple[torch.Tensor | float, list[GoldWord]]:
    """Where a bundle is known in part, all that fit are right. The lemma decoder gets the likeliest of them."""
    decoder, inventory = network.tag_decoder, network.inventory
    assert decoder is not None
    if not (rows := [row for row, word in enumerate(words) if word.bundle is None and (word.pattern or word.lemma)]):
        return 0.0, words
    patterns, places = numbered_distinct(words[row].pattern or ANY_TAGS for row in rows)
    tensors = network.tensors(
        {
            "fits": np.stack([inventory.bundle_index.nearest(pattern) for pattern in patterns])[places],
            "previous": np.zeros(len(rows), dtype=np.int64),
        }
    )
    scores, _ = decoder.step(decoder.start(encoded.select(rows)), tensors["previous"])
    # shape: (num_rows, num_bundles)
    log_probabilities = scores.float().log_softmax(-1).masked_fill(~tensors["fits"], IMPOSSIBLE)
    words = words.copy()
    for row, best in zip(rows, log_probabilities.argmax(-1).tolist(), strict=True):
        words[row] = words[row]._replace(bundle=inventory.bundles[best])
    return -log_probabilities.logsumexp(-1).sum(), words


def sampled_for_lemmas(words: list[GoldWord], keep_rates: Mapping[str, float], synthetic_rate: float) -> list[GoldWord]:
    """What a context-free lemma decoder trains on. `keep_rates` gives the chance that a frequent form takes part."""
    words = [word for word in dict.fromkeys(words) if word.lemma and random.random() < keep_rates.get(word.form, 1.0)]
    return [_with_new_stem(w, random.choice(words).form) if random.random() < synthetic_rate else w for w in words]


def lemma_loss(network: TorchNetwork, words: list[GoldWord], encoded: EncodedWords | None) -> torch.Tensor | float:
    """The summed loss. `encoded` has a row for each word, if the decoder needs context."""
    decoder, alphabet = network.lemma_decoder, network.lemma_alphabet
    assert decoder is not None and alphabet is not None
    targets = {}
    for row, word in enumerate(words):
        if word.lemma is not None and is_learnable(word.form, word.lemma):
            try:
                targets[row] = alphabet.encode(word.form, word.lemma)
            except KeyError:  # A dev lemma may need a character that training lacks.
                continue
    loss: torch.Tensor | float = 0.0
    if encoded and not decoder.attends_to_sentence:
        encoded = encoded._replace(sentence=None, sentence_mask=None)
    by_size = sorted(targets, key=lambda row: len(words[row].form) + len(targets[row]))
    for group in _groups(by_size, decoder.words_a_pass):
        rows = _longest_first({row: targets[row] for row in group})
        learned = [words[row] for row in rows]
        state = network.lemma_state(
            [word.form for word in learned],
            [word.bundle or EMPTY_BUNDLE for word in learned],
            [word.treebank for word in learned],
            encoded.select(rows) if encoded and decoder.needs_context else None,
        )
        loss = loss + decoder.loss(state, [targets[row] for row in rows])[0]
    return loss


def _groups(rows: list[int], size: int | None) -> list[list[int]]:
    size = size or len(rows) or 1
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def _with_new_stem(word: GoldWord, other: str) -> GoldWord:
    """The word with the start of what form and lemma share replaced by letters from another form."""
    shared = len(os.path.commonprefix([word.form, word.lemma or ""]))
    if shared < 4 or not other.isalpha():
        return word
    cut, start = random.randint(2, shared - 2), word.form[0] + other[1 : random.randint(2, len(other) + 1)]
    return word._replace(form=start + word.form[cut:], lemma=start + (word.lemma or "")[cut:])


def _longest_first(targets: dict[int, list[int]]) -> list[int]:
    return sorted(targets, key=lambda row: -len(targets[row]))
