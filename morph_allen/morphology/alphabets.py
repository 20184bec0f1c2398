"""What a decoder emits: how a bundle or a lemma becomes numbered symbols, and back.

A sequence is over when it reaches a symbol below the alphabet's `ends`. Sequences of one length are decoded
together, from `steps`: a list for each step, with each sequence's symbol.
"""

from collections.abc import Callable
from typing import Protocol

from morph_allen.morphology.edits import EditAlphabet, Steps
from morph_allen.morphology.inventory import Inventory
from morph_allen.morphology.schemes import Bundle, labels_of


class TagAlphabet(Protocol):
    size: int
    ends: int

    def encode(self, bundle: Bundle) -> list[int]: ...

    def decode(self, steps: Steps) -> list[Bundle]: ...


class LemmaAlphabet(Protocol):
    size: int
    ends: int

    @property
    def encode(self) -> Callable[[str, str], list[int]]:
        """From a form and its lemma to symbols."""

    def decode(self, forms: list[str], steps: Steps) -> list[str]:
        """Each form's lemma, or the empty string where the symbols cannot be trusted to spell one."""


class BundleAlphabet:
    """One symbol for each bundle that training saw."""

    def __init__(self, inventory: Inventory) -> None:
        self._bundles = inventory.bundles
        self._ids = {bundle: index for index, bundle in enumerate(self._bundles)}
        self.size = self.ends = len(self._bundles)

    def encode(self, bundle: Bundle) -> list[int]:
        return [self._ids[bundle]]

    def decode(self, steps: Steps) -> list[Bundle]:
        return list(map(self._bundles.__getitem__, steps[0]))


class FeatureAlphabet:
    """A bundle's features one by one, part of speech first, then the end."""

    ends = 1

    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._ids = {label: index for index, label in enumerate(inventory.labels, 1)}
        self.size = 1 + len(self._ids)

    def encode(self, bundle: Bundle) -> list[int]:
        return [*(self._ids[label] for label in labels_of(bundle)), 0]

    def decode(self, steps: Steps) -> list[Bundle]:
        scheme, labels = self._inventory.scheme, self._inventory.labels
        return [scheme.bundle(labels[symbol - 1] for symbol in row if symbol) for row in zip(*steps, strict=True)]


class CharacterAlphabet:
    """A lemma's characters one by one, then the end."""

    ends = 1

    def __init__(self, inventory: Inventory) -> None:
        self._characters = inventory.characters
        self._ids = {character: index for index, character in enumerate(self._characters, 1)}
        self.size = 1 + len(self._ids)

    def encode(self, form: str, lemma: str) -> list[int]:
        return [*(self._ids[character] for character in lemma), 0]

    def decode(self, forms: list[str], steps: Steps) -> list[str]:
        return list(map(self._spelled, forms, zip(*steps, strict=True)))

    def _spelled(self, form: str, symbols: tuple[int, ...]) -> str:
        if not self._ids.keys() >= set(form):
            return ""  # The lemma needs a character that this alphabet cannot write.
        return "".join(self._characters[symbol - 1] for symbol in symbols[:-1])


TAG_ALPHABETS: dict[str, Callable[[Inventory], TagAlphabet]] = {"bundles": BundleAlphabet, "features": FeatureAlphabet}
EDIT_ALPHABETS: dict[str, Callable[[Inventory], EditAlphabet]] = {
    "edits": lambda inventory: EditAlphabet(inventory.characters, inventory.casing),
    "edits_and_endings": lambda inventory: EditAlphabet(inventory.characters, inventory.casing, inventory.endings),
}
LEMMA_ALPHABETS: dict[str, Callable[[Inventory], LemmaAlphabet]] = {"characters": CharacterAlphabet, **EDIT_ALPHABETS}
