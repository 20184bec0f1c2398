"""The user's own entries: a file of forms, bundles and lemmas."""

from collections.abc import Collection

from morph_allen.errors import InputError, unknown_name
from morph_allen.files.paths import PathLike
from morph_allen.files.reading import read_lines
from morph_allen.files.spreadsheet import unquoted
from morph_allen.morphology.forms import normalised
from morph_allen.morphology.givens import Given
from morph_allen.morphology.patterns import TagPattern
from morph_allen.morphology.schemes import UNIMORPH, UNIMORPH_PARTS_OF_SPEECH, Scheme

_COLUMNS = ["form", "bundle", "lemma"]
_UNIMORPH_COLUMNS = ["lemma", "form", "bundle"]
_ANY_BUNDLE = "*"


def read_user_lexicon(path: PathLike, scheme: Scheme, labels: Collection[str]) -> dict[str, list[Given]]:
    """`labels` are those that the model knows. A header row may put the columns in any order, among others."""
    lexicon: dict[str, list[Given]] = {}
    header = None
    for number, line in read_lines(path):
        cells = normalised(map(unquoted, line.split("\t")))
        if line.startswith("#") and len(cells) == 1:
            continue
        if not lexicon and set(_COLUMNS) <= {cell.lower() for cell in cells}:
            header = [cell.lower() for cell in cells]
            continue
        if not lexicon and not header and len(cells) == 3 and _is_unimorph(cells[2]) and not _is_unimorph(cells[1]):
            header = _UNIMORPH_COLUMNS
        named = dict(zip(header or _COLUMNS, cells, strict=False))
        try:
            if not all(map(named.get, _COLUMNS)) or (len(cells) > 3 and not header):
                hint = " Columns need tabs between them." if len(cells) == 1 else ""
                found = len(list(filter(None, cells)))
                raise InputError(f"expected 3 tab-separated columns (form, bundle, lemma), found {found}.{hint}")
            if header is _UNIMORPH_COLUMNS:
                # A published table has features that this treebank never uses.
                known = (feature for feature in UNIMORPH.features(named["bundle"]) if feature in labels)
                named["bundle"] = ";".join(known) or _ANY_BUNDLE
            lexicon.setdefault(named["form"], []).append(_entry(named["bundle"], named["lemma"], scheme, labels))
        except InputError as error:
            raise InputError(f"{path}:{number}: {error}") from None
    return lexicon


def _is_unimorph(cell: str) -> bool:
    return ";" in cell and not UNIMORPH_PARTS_OF_SPEECH.isdisjoint(cell.split(";"))


def _entry(bundle: str, lemma: str, scheme: Scheme, known: Collection[str]) -> Given:
    if bundle == _ANY_BUNDLE:
        return Given(lemma)
    # A bare name is a feature in UniMorph, and in UD a part of speech: the treebank's own, if it is no UPOS.
    cells = [bundle] if f"XPOS={bundle}" in known and f"UPOS={bundle}" not in known else scheme.features(bundle)
    labels = [next((x for x in (cell, f"UPOS={cell}", f"XPOS={cell}") if x in known), cell) for cell in cells]
    for label in labels:
        if label not in known:
            raise unknown_name("feature", label, (name.removeprefix("UPOS=") for name in known))
    return Given(lemma, TagPattern(scheme.bundle(labels), all_features=not labels))
