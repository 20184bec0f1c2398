"""What a decoder emits: how a bundle or a lemma becomes numbered symbols, and back.

A sequence is over when it reaches a symbol below the alphabet's `ends`.
"""

from collections.abc import Callable, Sequence
from typing import Protocol

from morph_allen.morphology.edits import EditAlphabet
from morph_allen.morphology.inventory import Inventory
from morph_allen.morphology.schemes import Bundle, labels_of


class TagAlphabet(Protocol):
    size: int
    ends: int

    def encode(self, bundle: Bundle) -> list[int]: ...

    def decode(self, symbols: Sequence[int]) -> Bundle: ...


class LemmaAlphabet(Protocol):
    size: int
    ends: int

    @property
    def encode(self) -> Callable[[str, str], list[int]]:
        """From a form and its lemma to symbols."""

    def decode(self, form: str, symbols: Sequence[int]) -> str:
        """The lemma, or the empty string if these symbols cannot be trusted to spell one."""


class BundleAlphabet:
    """One symbol for each bundle that training saw."""

    def __init__(self, inventory: Inventory) -> None:
        self._bundles = inventory.bundles
        self._ids = {bundle: index for index, bundle in enumerate(self._bundles)}
        self.size = self.ends = len(self._bundles)

    def encode(self, bundle: Bundle) -> list[int]:
        return [self._ids[bundle]]

    def decode(self, symbols: Sequence[int]) -> Bundle:
        return self._bundles[symbols[0]]


class FeatureAlphabet:
    """A bundle's features one by one, part of speech first, then the end."""

    ends = 1

    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._ids = {label: index for index, label in enumerate(inventory.labels, 1)}
        self.size = 1 + len(self._ids)

    def encode(self, bundle: Bundle) -> list[int]:
        return [*(self._ids[label] for label in labels_of(bundle)), 0]

    def decode(self, symbols: Sequence[int]) -> Bundle:
        return self._inventory.scheme.bundle(self._inventory.labels[symbol - 1] for symbol in symbols if symbol)


class CharacterAlphabet:
    """A lemma's characters one by one, then the end."""

    ends = 1

    def __init__(self, inventory: Inventory) -> None:
        self._characters = inventory.characters
        self._ids = {character: index for index, character in enumerate(self._characters, 1)}
        self.size = 1 + len(self._ids)

    def encode(self, form: str, lemma: str) -> list[int]:
        return [*(self._ids[character] for character in lemma), 0]

    def decode(self, form: str, symbols: Sequence[int]) -> str:
        if not self._ids.keys() >= set(form):
            return ""  # The lemma needs a character that this alphabet cannot write.
        return "".join(self._characters[symbol - 1] for symbol in symbols[:-1])


TAG_ALPHABETS: dict[str, Callable[[Inventory], TagAlphabet]] = {"bundles": BundleAlphabet, "features": FeatureAlphabet}
LEMMA_ALPHABETS: dict[str, Callable[[Inventory], LemmaAlphabet]] = {
    "characters": CharacterAlphabet,
    "edits": lambda inventory: EditAlphabet(inventory.characters, inventory.casing),
}
