"""The analyses that a treebank gives each of its forms."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from morph_allen.morphology.inventory import Inventory
from morph_allen.morphology.schemes import EMPTY_BUNDLE, Bundle
from morph_allen.morphology.treebank import Example


class Lexicon:
    """Keeps flat lists, which are quick to store and to load.

    `entries` maps a form to `[bundle id, lemma id, count, ...]`, commonest first, with -1 for a gap in the lemma.
    `held_out_lemmas` are those of the inventory that only held-out sentences have.
    """

    def __init__(self, inventory: Inventory, entries: dict[str, list[int]], held_out_lemmas: list[str]) -> None:
        self._entries, self._held_out_lemmas = entries, held_out_lemmas
        self._lemmas = inventory.lemmas
        self._bundle_ids = {bundle: index for index, bundle in enumerate(inventory.bundles)}
        self.known_characters = frozenset(inventory.characters)
        self.known_lemmas = frozenset(inventory.lemmas).difference(held_out_lemmas)

    @classmethod
    def of(cls, inventory: Inventory, examples: Iterable[Example], treebank: int) -> "Lexicon":
        """Forms come from one treebank alone. Lemmas are known from all of them."""
        bundle_ids = {bundle: index for index, bundle in enumerate(inventory.bundles)}
        lemma_ids = {lemma: index for index, lemma in enumerate(inventory.lemmas)}
        counts: Counter[tuple[str, int, int]] = Counter()
        met: set[str | None] = set()
        for example in examples:
            met.update(example.lemmas)
            for form, bundle, lemma in zip(example.forms, example.bundles, example.lemmas, strict=True):
                bundle = EMPTY_BUNDLE if bundle is None and lemma is not None else bundle
                if bundle in bundle_ids and example.treebank == treebank:
                    counts[form, bundle_ids[bundle], -1 if lemma is None else lemma_ids[lemma]] += 1
        entries: dict[str, list[int]] = {}
        for (form, bundle_id, lemma_id), count in counts.most_common():
            entries.setdefault(form, []).extend((bundle_id, lemma_id, count))
        return cls(inventory, entries, [lemma for lemma in inventory.lemmas if lemma not in met])

    def to_json(self) -> dict[str, Any]:
        return {"entries": self._entries, "held_out_lemmas": self._held_out_lemmas}

    def __contains__(self, form: str) -> bool:
        return form in self._entries

    def has_each(self, forms: list[str]) -> list[bool]:
        return list(map(self._entries.__contains__, forms))

    def form_counts(self) -> dict[str, int]:
        return {form: sum(entry[2::3]) for form, entry in self._entries.items()}

    def bundle_count(self, form: str) -> int:
        return len(set(self._entries.get(form, [])[::3]))

    def lemmas(self, form: str, bundle: Bundle) -> list[tuple[str, int]]:
        """The lemmas that this form has with this bundle and their counts, commonest first."""
        if (entry := self._entries.get(form)) is None:
            return []
        wanted = self._bundle_ids.get(bundle)
        return [
            (self._lemmas[entry[at + 1]], entry[at + 2])
            for at in range(0, len(entry), 3)
            if entry[at] == wanted and entry[at + 1] >= 0
        ]
