"""What the user already knows about a word: from the input's own columns, or from a lexicon file."""

from collections.abc import Sequence
from typing import NamedTuple

from morph_allen.corpus.sentence import BLANK, FEATS, LEMMA, Row
from morph_allen.morphology.schemes import Bundle, Scheme, labels_of
from morph_allen.morphology.treebank import lemma_of


class Given(NamedTuple):
    """An analysis in part. The bundle must hold all of `bundle`, and no other feature if it is `complete`."""

    lemma: str | None
    bundle: Bundle
    complete: bool

    def fits(self, bundle: Bundle, scheme: Scheme) -> bool:
        if self.complete and scheme.tags(bundle).features != scheme.tags(self.bundle).features:
            return False
        return set(labels_of(self.bundle)).issubset(labels_of(bundle))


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
