"""The analyses that a treebank gives each of its forms."""

from collections import Counter
from collections.abc import Callable, Iterable, Reversible
from itertools import chain
from typing import Any

import numpy as np

from morph_allen.morphology.inventory import Inventory
from morph_allen.morphology.schemes import Bundle
from morph_allen.morphology.treebank import Example

_GAP = -1


class Lexicon:
    """Keeps flat lists, which are quick to store and to load.

    `entries` maps a form to `[bundle id, lemma id, count, ...]`, commonest first, with -1 for a gap.
    `held_out_lemmas` are those of the inventory that only held-out sentences have.
    """

    def __init__(self, inventory: Inventory, entries: dict[str, list[int]], held_out_lemmas: list[str]) -> None:
        self._entries, self._held_out_lemmas = entries, held_out_lemmas
        self._lemmas, self._bundles = inventory.lemmas, inventory.bundles
        self._bundle_ids = {bundle: index for index, bundle in enumerate(inventory.bundles)}
        self.known_lemmas = frozenset(inventory.lemmas).difference(held_out_lemmas)

    @classmethod
    def of(cls, inventory: Inventory, examples: Iterable[Example], treebank: int) -> "Lexicon":
        """Forms come from one treebank alone. Lemmas are known from all of them."""
        bundle_ids: dict[str | None, int] = {bundle: index for index, bundle in enumerate(inventory.bundles)}
        lemma_ids: dict[str | None, int] = {lemma: index for index, lemma in enumerate(inventory.lemmas)}
        counts: Counter[tuple[str, int, int]] = Counter()
        met: set[str | None] = set()
        for example in examples:
            met.update(example.lemmas)
            for form, bundle, lemma in zip(example.forms, example.bundles, example.lemmas, strict=True):
                if example.treebank == treebank and (bundle, lemma) != (None, None):
                    counts[form, bundle_ids.get(bundle, _GAP), lemma_ids.get(lemma, _GAP)] += 1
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

    def forms(self) -> Reversible[str]:
        """The commonest first."""
        return self._entries

    def form_counts(self) -> dict[str, int]:
        return {form: sum(entry[2::3]) for form, entry in self._entries.items()}

    def count(self, form: str) -> int:
        return sum(self._entries.get(form, ())[2::3])

    def lemma_counts(self, forms: Iterable[str]) -> list[tuple[str, str, int]]:
        """Each of these forms with each of its lemmas, and their count with one bundle."""
        return [
            (form, self._lemmas[entry[start + 1]], entry[start + 2])
            for form in forms
            for entry in [self._entries[form]]
            for start in range(0, len(entry), 3)
            if entry[start + 1] != _GAP
        ]

    def bundles_whose_lemmas(self, vote: Callable[[str], int]) -> set[Bundle]:
        """Those for which the votes of the entries' lemmas add up to more than 0."""
        bundles, lemmas, _ = np.fromiter(chain.from_iterable(self._entries.values()), np.int64).reshape(-1, 3).T
        is_whole = (bundles != _GAP) & (lemmas != _GAP)
        votes = np.fromiter(map(vote, self._lemmas), np.int64)[lemmas[is_whole]]
        return {self._bundles[bundle] for bundle in (np.bincount(bundles[is_whole], votes) > 0).nonzero()[0]}

    def all_lemmas(self, form: str) -> list[str]:
        return [self._lemmas[lemma] for lemma in self._entries.get(form, [])[1::3] if lemma != _GAP]

    def bundle_count(self, form: str) -> int:
        return len(set(self._entries.get(form, [])[::3]) - {_GAP}) or int(form in self._entries)

    def lemmas(self, form: str, bundle: Bundle) -> list[tuple[str, int]]:
        """The lemmas that this form has with this bundle and their counts, commonest first.

        A form that training never saw with a bundle has its lemmas with any.
        """
        if (entry := self._entries.get(form)) is None:
            return []
        if len(entry) == 3:  # Most forms have one analysis.
            bundle_id, lemma, count = entry
            fits = bundle_id == _GAP or self._bundles[bundle_id] == bundle
            return [(self._lemmas[lemma], count)] if fits and lemma != _GAP else []
        bundles, lemmas, counts = entry[0::3], entry[1::3], entry[2::3]
        wanted = _GAP if max(bundles) == _GAP else self._bundle_ids.get(bundle)
        return [
            (self._lemmas[lemma], count)
            for own, lemma, count in zip(bundles, lemmas, counts, strict=True)
            if own == wanted and lemma != _GAP
        ]
