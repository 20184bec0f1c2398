"""The analyses that a treebank gives each of its forms."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from morph_allen.morphology.inventory import Inventory
from morph_allen.morphology.schemes import EMPTY_BUNDLE, Bundle, labels_of
from morph_allen.morphology.treebank import Example

_INHERENT = 0.8


class Lexicon:
    """Keeps flat lists, which are quick to store and to load.

    `entries` maps a form to `[bundle id, lemma id, count, ...]`, commonest first, with -1 for a gap in the lemma.
    `bundle_classes` gives each bundle the number of its word class: the labels that stay the same across a
    lemma's forms, such as part of speech and gender. `lemma_classes` holds the classes of each lemma, a bit each.
    """

    def __init__(
        self, inventory: Inventory, entries: dict[str, list[int]], bundle_classes: list[int], lemma_classes: list[int]
    ) -> None:
        self._stored = {"entries": entries, "bundle_classes": bundle_classes, "lemma_classes": lemma_classes}
        self._entries = entries
        self._lemmas = inventory.lemmas
        self._bundle_ids = {bundle: index for index, bundle in enumerate(inventory.bundles)}
        self._class_of_bundle = dict(zip(inventory.bundles, bundle_classes, strict=True))
        self._classes_of_lemma = dict(zip(inventory.lemmas, lemma_classes, strict=True))

    @classmethod
    def of(cls, inventory: Inventory, examples: Iterable[Example], treebank: int) -> "Lexicon":
        """Forms come from one treebank alone. Lemmas are known from all of them."""
        bundle_ids = {bundle: index for index, bundle in enumerate(inventory.bundles)}
        lemma_ids = {lemma: index for index, lemma in enumerate(inventory.lemmas)}
        counts: Counter[tuple[str, int, int]] = Counter()
        paradigms: defaultdict[str, set[Bundle]] = defaultdict(set)
        for example in examples:
            for form, bundle, lemma in zip(example.forms, example.bundles, example.lemmas, strict=True):
                bundle = EMPTY_BUNDLE if bundle is None and lemma is not None else bundle
                if bundle in bundle_ids and example.treebank == treebank:
                    counts[form, bundle_ids[bundle], -1 if lemma is None else lemma_ids[lemma]] += 1
                if bundle is not None and lemma is not None:
                    paradigms[lemma].add(bundle)
        entries: dict[str, list[int]] = {}
        for (form, bundle_id, lemma_id), count in counts.most_common():
            entries.setdefault(form, []).extend((bundle_id, lemma_id, count))
        inherent = _inherent_labels(paradigms.values())
        numbers: dict[frozenset[str], int] = {}
        classes = {b: numbers.setdefault(inherent.intersection(labels_of(b)), len(numbers) % 60) for b in bundle_ids}
        lemma_classes = [sum({1 << classes.get(b, 0) for b in paradigms.get(lemma, ())}) for lemma in lemma_ids]
        return cls(inventory, entries, list(classes.values()), lemma_classes)

    def to_json(self) -> dict[str, Any]:
        return self._stored

    def __contains__(self, form: str) -> bool:
        return form in self._entries

    def form_counts(self) -> dict[str, int]:
        return {form: sum(entry[2::3]) for form, entry in self._entries.items()}

    def bundle_count(self, form: str) -> int:
        return len(set(self._entries.get(form, [])[::3]))

    def lemmas(self, form: str, bundle: Bundle) -> list[tuple[str, int]]:
        """The lemmas that this form has with this bundle and their counts, commonest first."""
        if (entry := self._entries.get(form)) is None:
            return []
        wanted = self._bundle_ids.get(bundle)
        found = [at for at in range(0, len(entry), 3) if entry[at] == wanted and entry[at + 1] >= 0]
        return [(self._lemmas[entry[at + 1]], entry[at + 2]) for at in found]

    def support(self, lemma: str, bundle: Bundle) -> int:
        """0 for a new lemma, 1 for a known one, 2 for one that is known in this bundle's word class."""
        if not (classes := self._classes_of_lemma.get(lemma)):
            return 0
        return 1 + (classes >> self._class_of_bundle.get(bundle, 63) & 1)


def _inherent_labels(paradigms: Iterable[set[Bundle]]) -> frozenset[str]:
    """The labels that, found on one of a lemma's bundles, are nearly always on the others too."""
    kept: defaultdict[str, float] = defaultdict(float)
    met: Counter[str] = Counter()
    for bundles in paradigms:
        if len(bundles) > 1:
            for label, count in Counter(label for bundle in bundles for label in labels_of(bundle)).items():
                kept[label] += count * (count - 1) / (len(bundles) - 1)
                met[label] += count
    return frozenset(label for label in met if kept[label] >= _INHERENT * met[label])
