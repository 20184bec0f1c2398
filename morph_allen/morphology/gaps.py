"""Tells a `_` that means "none" from one that means "nobody has annotated this"."""

import math
from collections import Counter
from collections.abc import Sequence

from morph_allen.corpus.sentence import BLANK, FEATS, FORM, LEMMA, UPOS, XPOS, Row, Sentence
from morph_allen.morphology.patterns import BundleIndex, TagPattern
from morph_allen.morphology.schemes import UNIMORPH, Bundle, Scheme

# A column is taken to be unannotated in a sentence where it would be blank by chance less often than this.
_LEAST_CHANCE = 0.01

Annotation = Bundle | TagPattern | None


def lemma_of(row: Row, underscore_is_lemma: bool = False) -> str | None:
    lemma = row[LEMMA].strip(" ") or row[LEMMA]
    if lemma != BLANK or row[FORM] == BLANK:
        return lemma
    return BLANK if underscore_is_lemma and (row[UPOS], row[FEATS]) != (BLANK, BLANK) else None


def tags_in(sentences: Sequence[Sentence], scheme: Scheme) -> list[list[Annotation]]:
    """For each word: its bundle, a pattern where some of its columns are unannotated, or `None` where all are."""
    usage = {column: _ColumnUsage(sentences, column) for column in (UPOS, XPOS, FEATS)}
    found = [_tags_of(sentence.words, scheme, usage) for sentence in sentences]
    distinct = {tags for own in found for tags in own}
    if not (patterns := [tags for tags in distinct if isinstance(tags, TagPattern)]):
        return found
    # A pattern that no whole bundle fits is all that the treebank says of such words.
    index = BundleIndex([tags for tags in distinct if isinstance(tags, str)], scheme)
    whole: dict[Annotation, Bundle] = {own: own.labels for own in patterns if not index.fitting(own).any()}
    return [[whole.get(tags, tags) for tags in own] for own in found]


class _ColumnUsage:
    """How often each part of speech has a value in a column, within the sentences that use the column at all."""

    def __init__(self, sentences: Sequence[Sentence], column: int) -> None:
        rows = [row for s in sentences if any(row[column] != BLANK for row in s.words) for row in s.words]
        self._column = column
        self._words = Counter(row[UPOS] for row in rows)
        self._blanks = Counter(row[UPOS] for row in rows if row[column] == BLANK)
        self.is_used = bool(rows)

    def is_missing_from(self, words: list[Row]) -> bool:
        if not self.is_used or any(row[self._column] != BLANK for row in words):
            return False
        return math.prod((self._blanks[row[UPOS]] + 1) / (self._words[row[UPOS]] + 1) for row in words) < _LEAST_CHANCE


def _tags_of(words: list[Row], scheme: Scheme, usage: dict[int, _ColumnUsage]) -> list[Annotation]:
    bundles = list(map(scheme.read, words))
    lacks_features, lacks_xpos = usage[FEATS].is_missing_from(words), usage[XPOS].is_missing_from(words)
    # Every word has a UPOS, so only where that column is unused can a word have the empty bundle.
    may_be_empty = any(bundles) and (scheme is UNIMORPH or not usage[UPOS].is_used)
    tags: list[Annotation] = []
    for row, bundle in zip(words, bundles, strict=True):
        if not bundle:
            tags.append(bundle if may_be_empty and row[LEMMA] != BLANK else None)
        elif lacks_features or lacks_xpos or (usage[UPOS].is_used and row[UPOS] == BLANK):
            tags.append(TagPattern(bundle, all_features=not lacks_features))
        else:
            tags.append(bundle)
    return tags
