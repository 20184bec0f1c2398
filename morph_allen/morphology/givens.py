"""What the user already knows about a word: from the input's own columns, or from a lexicon file."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import NamedTuple

from morph_allen.corpus.sentence import BLANK, FEATS, LEMMA, UPOS, XPOS, Row
from morph_allen.morphology.gaps import lemma_of
from morph_allen.morphology.patterns import TagPattern
from morph_allen.morphology.schemes import EMPTY_BUNDLE, Scheme, labels_of

ANY_TAGS = TagPattern(EMPTY_BUNDLE)


class Given(NamedTuple):
    """An analysis in part."""

    lemma: str | None = None
    tags: TagPattern = ANY_TAGS


NOTHING_GIVEN = Given()


def givens_in(rows: Sequence[Row], scheme: Scheme, columns: Collection[int]) -> list[Given]:
    """What each word has in the `columns` that the model predicts. `_` gives nothing."""

    @cache
    def pattern(*cells: str) -> TagPattern:
        upos, xpos, feats = (
            c if column in columns else BLANK for column, c in zip((UPOS, XPOS, FEATS), cells, strict=True)
        )
        return TagPattern(scheme.parse(upos, xpos, feats), all_features=feats != BLANK)

    has_lemmas = LEMMA in columns
    return [Given(lemma_of(row) if has_lemmas else None, pattern(row[UPOS], row[XPOS], row[FEATS])) for row in rows]


def narrowed(given: Given, entries: Sequence[Given], scheme: Scheme) -> Sequence[Given]:
    """The analyses that a word may take. What the input gives outranks the entries of the user's lexicon."""
    if given == NOTHING_GIVEN:
        return entries or [given]
    own = set(labels_of(given.tags.labels))
    names = {label.partition("=")[0] for label in own}
    agreeing = []
    for entry in entries:
        added = set(labels_of(entry.tags.labels)) - own
        contradicts = any(label.partition("=")[0] in names for label in added)
        adds_feature = bool(scheme.tags(scheme.bundle(added)).features)
        if not contradicts and not (adds_feature and given.tags.all_features):
            agreeing.append(Given(given.lemma or entry.lemma, given.tags._replace(labels=scheme.bundle(own | added))))
    return agreeing or [given]
