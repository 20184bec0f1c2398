"""Expands a multiword token into its words: by the treebank's own list, or else by the copying lemma decoder."""

import math
import os
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from morph_allen.archive.manifest import Manifest
from morph_allen.decoding.lemmatizer import Lemmatizer
from morph_allen.morphology.casing import TITLE, Casing
from morph_allen.morphology.schemes import Bundle
from morph_allen.network.batching import spans
from morph_allen.network.protocol import Network

# A treebank changes letters as a rule, and not just in a closed class, if so many tokens that it has once do so.
_LEAST_FOR_A_RULE = 30
_KNOWN_WORD_BONUS = math.exp(1.5)


@dataclass(frozen=True)
class ExpansionRules:
    """Everything is in lower case, with spaces between words.

    `marks` are those that tokens have and their words do not, as in pointed Hebrew. `words` are all that occur
    inside multiword tokens or, where the class is open, anywhere.
    """

    listed: dict[str, str]
    words: list[str]
    marks: str
    changes_letters: bool

    @classmethod
    def of(cls, expansions: list[tuple[str, str]], forms: list[str], lemmas: list[str]) -> "ExpansionRules":
        in_tokens, in_words = (Counter("".join(pair[side] for pair in expansions)) for side in range(2))
        marks = "".join(c for c, count in in_tokens.items() if unicodedata.combining(c) and 10 * in_words[c] < count)
        unmarked = dict.fromkeys(map(ord, marks))
        options: dict[str, Counter[str]] = defaultdict(Counter)
        for token, words in expansions:
            options[token.translate(unmarked)][words] += 1
        listed = {token: counts.most_common(1)[0][0] for token, counts in options.items()}
        rare = [token for token, counts in options.items() if counts.total() == 1]
        known = {word for _, own in expansions for word in own.split(" ")}
        if len(rare) >= _LEAST_FOR_A_RULE:
            known |= {word.translate(unmarked) for word in (*forms, *lemmas)}
        changing = sum(listed[token].replace(" ", "") != token for token in rare)
        return cls(listed, sorted(known), marks, changing >= _LEAST_FOR_A_RULE)

    def without_marks(self, forms: list[str]) -> list[str]:
        if not self.marks:
            return forms
        unmarked = dict.fromkeys(map(ord, self.marks))
        return [form.translate(unmarked) or form for form in forms]


class Expander:
    # A token is looked at if the network gives it at least this chance, and its words may then tip the balance.
    LEAST_CHANCE = 0.1

    def __init__(self, network: Network, manifest: Manifest, rules: ExpansionRules) -> None:
        self._rules, self._words, self._casing = rules, frozenset(rules.words), manifest.inventory.casing
        self._parts = frozenset(word for words in rules.listed.values() for word in words.split(" "))
        self._decoder = None
        if network.lemma_alphabet:
            self._decoder = Lemmatizer(network, manifest.lexicons[0], manifest.settings, 0)

    def __call__(self, tokens: list[str], bundles: list[Bundle], chances: np.ndarray) -> list[list[str] | None]:
        """Each token's words, or `None` where it stays one. `chances` are the network's that it has several."""
        if not tokens:
            return []
        tokens = self._rules.without_marks(self._casing.lower_all(tokens))
        found = [
            self._rules.listed.get(token) if chance > 0.5 else None
            for token, chance in zip(tokens, chances, strict=True)
        ]
        unlisted = [row for row, token in enumerate(tokens) if token not in self._rules.listed]
        if unlisted and self._decoder:
            decoded = self._decoder([tokens[row] for row in unlisted], [bundles[row] for row in unlisted])
            for row, best, probability, others in zip(
                unlisted, decoded.best, decoded.probability, decoded.others, strict=True
            ):
                found[row] = self._chosen(tokens[row], [(best, probability), *others], chances[row])
        return [words.split(" ") if words else None for words in found]

    def _chosen(self, token: str, options: list[tuple[str, float]], chance: float) -> str | None:
        weights = {}
        for text, probability in options:
            words = text.split(" ")
            has_grounds = len(words) > 1 and all(words) and not self._parts.isdisjoint(words)
            if has_grounds and (self._rules.changes_letters or "".join(words) == token):
                weights[text] = probability * _KNOWN_WORD_BONUS ** (1 - sum(word not in self._words for word in words))
        if not weights:
            return None
        best = max(weights, key=weights.__getitem__)
        return best if chance * max(weights[best], 0.5) > 1 - chance else None


def in_typed_letters(words: list[str], typed: str, folded: str, casing: Casing) -> list[str]:
    """The words with the token's own letters, and so its case, as far as they copy it from either end."""
    source, lowered = typed if len(typed) == len(folded) else folded, casing.lower(folded)
    joined = "".join(words)
    start = len(os.path.commonprefix([lowered, joined]))
    end = len(os.path.commonprefix([lowered[start:][::-1], joined[start:][::-1]]))
    middle = joined[start : len(joined) - end]
    if source.isupper() and len(source) > 1 and len(middle.upper()) == len(middle):
        middle = middle.upper()
    elif not start and source[0].isupper():
        middle = casing.apply(TITLE, middle)
    letters = source[:start] + middle + source[len(source) - end :]
    return [letters[first:last] for first, last in spans(map(len, words))]
