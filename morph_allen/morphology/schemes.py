"""The two tag schemes: UniMorph bundles, and Universal Dependencies' UPOS, XPOS and FEATS.

Inside the package a bundle is one string: its labels in the scheme's order, with tabs between them. A label
is a feature or, in UD, `UPOS=...` or `XPOS=...`. So equal bundles are equal strings, however they were written.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from morph_allen.corpus.sentence import BLANK, FEATS, LEMMA, UPOS, XPOS, Row, Sentence
from morph_allen.errors import InputError

Bundle = str
EMPTY_BUNDLE: Bundle = ""

_UNIMORPH_PARTS_OF_SPEECH = frozenset(
    "ADJ ADP ADV ART AUX CLF COMP CONJ DET INTJ N NUM PART PRO PROPN V V.CVB V.MSDR V.PTCP".split()
)


def labels_of(bundle: Bundle) -> list[str]:
    return bundle.split("\t") if bundle else []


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

    @abstractmethod
    def bundle(self, labels: Iterable[str]) -> Bundle:
        """The bundle with these labels, in the scheme's order."""

    @abstractmethod
    def is_gap(self, row: Row) -> bool:
        """Whether nobody has given this word a bundle, as opposed to giving it the empty one."""

    @abstractmethod
    def _parse(self, upos: str, xpos: str, feats: str) -> Bundle: ...

    @abstractmethod
    def _tags(self, bundle: Bundle) -> Tags: ...

    def read(self, row: Row) -> Bundle:
        return self.parse(row[UPOS], row[XPOS], row[FEATS])

    def features(self, feats: str) -> list[str]:
        stripped = (feature.strip(" ") for feature in feats.split(self.separator))
        return [feature for feature in stripped if feature not in ("", BLANK)]


class UniMorph(Scheme):
    name, title, separator = "unimorph", "UniMorph", ";"

    def bundle(self, labels: Iterable[str]) -> Bundle:
        return "\t".join(sorted(set(labels), key=lambda label: (label not in _UNIMORPH_PARTS_OF_SPEECH, label)))

    def is_gap(self, row: Row) -> bool:
        return row[LEMMA] == row[UPOS] == row[FEATS] == BLANK

    def _parse(self, upos: str, xpos: str, feats: str) -> Bundle:
        return self.bundle(self.features(feats))

    def _tags(self, bundle: Bundle) -> Tags:
        return Tags(tuple(labels_of(bundle)), None, None, bundle.replace("\t", ";") or BLANK)


class UniversalDependencies(Scheme):
    name, title, separator = "ud", "Universal Dependencies", "|"

    def bundle(self, labels: Iterable[str]) -> Bundle:
        by_name: dict[str, str] = {}
        for label in labels:
            by_name.setdefault(label.partition("=")[0], label)
        parts_of_speech = [by_name.pop(name) for name in ("UPOS", "XPOS") if name in by_name]
        return "\t".join(parts_of_speech + sorted(by_name.values(), key=str.lower))

    def is_gap(self, row: Row) -> bool:
        return row[UPOS] == row[XPOS] == row[FEATS] == BLANK

    def _parse(self, upos: str, xpos: str, feats: str) -> Bundle:
        parts_of_speech = [f"{name}={tag.strip(' ')}" for name, tag in (("UPOS", upos), ("XPOS", xpos)) if tag != BLANK]
        return self.bundle(parts_of_speech + self.features(feats))

    def _tags(self, bundle: Bundle) -> Tags:
        by_name = {label.partition("=")[0]: label for label in labels_of(bundle)}
        upos, xpos = (by_name.pop(name, "").partition("=")[2] or None for name in ("UPOS", "XPOS"))
        return Tags(tuple(by_name.values()), upos, xpos, "|".join(by_name.values()) or BLANK)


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
            if cause := _fault(row[FEATS], found):
                raise InputError(f"{path}:{sentence.line_of(row)}: {cause}")
    return found or (UD if has_part_of_speech else None)


def _fault(feats: str, scheme: Scheme) -> str | None:
    if feats.startswith('"') and feats.endswith('"'):
        return f"FEATS {feats} is in quotation marks, as a spreadsheet adds. Save the file without quoting."
    if any(scheme_of_feats(feature) is not scheme for feature in scheme.features(feats)):
        return f"FEATS '{feats}' is not written as {scheme.title} requires. Tag schemes cannot be mixed."
    return None
