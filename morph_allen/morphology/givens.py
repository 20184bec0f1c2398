"""What the user already knows about a word: from the input's own columns, or from a lexicon file."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from morph_allen.corpus import files
from morph_allen.corpus.sentence import BLANK, FEATS, LEMMA, Row
from morph_allen.errors import InputError, unknown_name
from morph_allen.morphology.forms import normalised
from morph_allen.morphology.schemes import UD, Bundle, Scheme, labels_of
from morph_allen.morphology.treebank import lemma_of

ANY_BUNDLE = "*"


class Given(NamedTuple):
    """An analysis in part. The bundle must hold all of `bundle`, and no other feature if it is `complete`."""

    lemma: str | None
    bundle: Bundle
    complete: bool

    def fits(self, bundle: Bundle, scheme: Scheme) -> bool:
        if self.complete and scheme.tags(bundle).features != scheme.tags(self.bundle).features:
            return False
        return set(labels_of(self.bundle)).issubset(labels_of(bundle))


UserLexicon = dict[str, list[Given]]


def given_in(row: Row, scheme: Scheme) -> Given | None:
    lemma = lemma_of(row)
    if scheme.is_gap(row):
        return None if lemma is None else Given(lemma, "", complete=False)
    return Given(lemma, scheme.read(row), complete=row[FEATS] != BLANK or row[LEMMA] != BLANK)


def narrowed(given: Given | None, entries: Sequence[Given], scheme: Scheme) -> Sequence[Given]:
    """The analyses that a word may take. What the input gives outranks the user's lexicon."""
    if given is None:
        return entries
    agreeing = [
        Given(given.lemma or entry.lemma, *(entry[1:] if entry.complete and not given.complete else given[1:]))
        for entry in entries
        if not entry.complete or entry.fits(given.bundle, scheme) or given.fits(entry.bundle, scheme)
    ]
    return agreeing or [given]


def read_user_lexicon(path: files.PathLike, scheme: Scheme, labels: Collection[str]) -> UserLexicon:
    """Reads lines of form, bundle and lemma. `labels` are those that the model knows."""
    lexicon: UserLexicon = {}
    for number, line in files.read_lines(path):
        cells = [cell.strip(" ") for cell in line.split("\t")]
        is_header = not lexicon and [cell.lower() for cell in cells] == ["form", "bundle", "lemma"]
        if is_header or (line.startswith("#") and len(cells) == 1):
            continue
        try:
            form, bundle, lemma = _three_cells(cells)
            entry = (
                Given(lemma, "", False) if bundle == ANY_BUNDLE else Given(lemma, _bundle(bundle, scheme, labels), True)
            )
        except InputError as error:
            raise InputError(f"{path}:{number}: {error}") from None
        lexicon.setdefault(form, []).append(entry)
    return lexicon


def _three_cells(cells: list[str]) -> list[str]:
    if len(cells) != 3 or "" in cells:
        hint = " Columns need tabs between them." if len(cells) == 1 else ""
        found = len(list(filter(None, cells)))
        raise InputError(f"expected 3 tab-separated columns (form, bundle, lemma), found {found}.{hint}")
    if any(len(cell) > 2 and cell[0] == cell[-1] == '"' for cell in cells):
        raise InputError("a column is in quotation marks, as a spreadsheet adds. Save the file without quoting.")
    return normalised(cells)


def _bundle(text: str, scheme: Scheme, known: Collection[str]) -> Bundle:
    labels = [f"UPOS={label}" if scheme is UD and "=" not in label else label for label in scheme.features(text)]
    for label in labels:
        if label not in known:
            raise unknown_name("feature", label, known)
    return scheme.bundle(labels)
