"""The two tag schemes: UniMorph bundles in FEATS, and Universal Dependencies' named features.

Inside the package a bundle is one string: its labels in the scheme's order, with tabs between them. A label is a
feature, `UPOS=...` or `XPOS=...`. So equal bundles are equal strings, however they were written.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from morph_allen.corpus.sentence import BLANK, FEATS, UPOS, XPOS, Row, Sentence
from morph_allen.errors import InputError

Bundle = str
EMPTY_BUNDLE: Bundle = ""

_COLUMN_BY_PREFIX = {"UPOS=": UPOS, "XPOS=": XPOS}
UNIMORPH_PARTS_OF_SPEECH = frozenset(
    "ADJ ADP ADV ART AUX CLF COMP CONJ DET INTJ N NUM PART PRO PROPN V V.CVB V.MSDR V.PTCP".split()
)


def labels_of(bundle: Bundle) -> list[str]:
    return bundle.split("\t") if bundle else []


def column_of(label: str) -> int:
    return _COLUMN_BY_PREFIX.get(label[:5], FEATS)


def parts_of_speech_first(labels: Iterable[str]) -> list[str]:
    return sorted(labels, key=lambda label: label not in UNIMORPH_PARTS_OF_SPEECH and column_of(label) != UPOS)


class Tags(NamedTuple):
    """A bundle as users see it. `feats` is the text of the FEATS column."""

    features: tuple[str, ...]
    upos: str | None
    xpos: str | None
    feats: str


class Scheme(ABC):
    name: str
    title: str
    separator: str

    def __init__(self) -> None:
        self.tags = lru_cache(maxsize=2**14)(self._tags)
        self.parse = lru_cache(maxsize=2**14)(self._parse)

    def __reduce__(self) -> tuple[object, ...]:
        return scheme_named, (self.name,)

    def bundle(self, labels: Iterable[str]) -> Bundle:
        """The bundle with these labels, in the scheme's order."""
        return "\t".join(sorted(set(labels), key=lambda label: (column_of(label), self._rank(label), label)))

    def read(self, row: Row) -> Bundle:
        return self.parse(row[UPOS], row[XPOS], row[FEATS])

    def features(self, feats: str) -> list[str]:
        stripped = (feature.strip(" ") for feature in feats.split(self.separator))
        return [feature for feature in stripped if feature not in ("", BLANK)]

    @abstractmethod
    def _rank(self, feature: str) -> Any:
        """What features are sorted by."""

    def _parse(self, upos: str, xpos: str, feats: str) -> Bundle:
        parts_of_speech = [f"{name}={tag.strip(' ')}" for name, tag in (("UPOS", upos), ("XPOS", xpos)) if tag != BLANK]
        return self.bundle(parts_of_speech + self.features(feats))

    def _tags(self, bundle: Bundle) -> Tags:
        labels = labels_of(bundle)
        features = tuple(label for label in labels if column_of(label) == FEATS)
        values = {column_of(label): label.partition("=")[2] for label in labels}
        return Tags(features, values.get(UPOS), values.get(XPOS), self.separator.join(features) or BLANK)


class UniMorph(Scheme):
    name, title, separator = "unimorph", "UniMorph", ";"

    def _rank(self, feature: str) -> bool:
        return feature not in UNIMORPH_PARTS_OF_SPEECH


class UniversalDependencies(Scheme):
    name, title, separator = "ud", "Universal Dependencies", "|"

    def _rank(self, feature: str) -> str:
        return feature.lower()


UNIMORPH = UniMorph()
UD = UniversalDependencies()


def scheme_named(name: str) -> Scheme:
    return {UNIMORPH.name: UNIMORPH, UD.name: UD}[name]


def scheme_of_feats(feats: str) -> Scheme:
    return UD if "=" in feats else UNIMORPH


def recognise(sentences: Iterable[Sentence], path: object, expected: Scheme | None = None) -> Scheme | None:
    """The scheme that a file's annotation follows; `None` if it has no tags at all."""
    found = expected
    seen = {BLANK}
    has_part_of_speech = False
    for sentence in sentences:
        for row in sentence.words:
            has_part_of_speech = has_part_of_speech or row[UPOS] != BLANK or row[XPOS] != BLANK
            if row[FEATS] in seen:
                continue
            seen.add(row[FEATS])
            found = found or scheme_of_feats(row[FEATS])
            if cause := fault_in_feats(row[FEATS], found):
                raise InputError(f"{path}:{sentence.line_of(row)}: {cause}")
    return found or (UD if has_part_of_speech else None)


def fault_in_feats(feats: str, scheme: Scheme) -> str | None:
    if feats.startswith('"') and feats.endswith('"'):
        return f"FEATS {feats} is in quotation marks, as a spreadsheet adds. Save the file without quoting."
    if any(scheme_of_feats(feature) is not scheme for feature in scheme.features(feats)):
        return f"FEATS '{feats}' is not written as {scheme.title} requires. Tag schemes cannot be mixed."
    return None
