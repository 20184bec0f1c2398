"""Writes analyses into a sentence's own CoNLL-U rows."""

import math
import re
from collections.abc import Sequence
from itertools import chain
from operator import attrgetter

from morph_allen.analysis.analyses import Analyses, by_sentence
from morph_allen.analysis.analyzer import Analyzer
from morph_allen.analysis.word import Word
from morph_allen.corpus.sentence import BLANK, FEATS, FORM, ID, LEMMA, MISC, UPOS, XPOS, Sentence
from morph_allen.morphology.givens import givens_in
from morph_allen.morphology.schemes import UD

_OUR_MISC = re.compile(r"Confidence=[01]\.[0-9]{4}$|Analysis[0-9]+=.*,[01]\.[0-9]{4}$")
_FIELDS = {UPOS: "upos", XPOS: "xpos", FEATS: "feats"}


def fill_columns(analyzer: Analyzer, sentences: Sequence[Sentence], keep_existing: bool = False) -> None:
    """Fills the columns that the model predicts, in place."""
    _filled(analyzer, sentences, keep_existing, top=1, with_confidence=False)


def _filled(
    analyzer: Analyzer, sentences: Sequence[Sentence], keep_existing: bool, top: int, with_confidence: bool
) -> Analyses | None:
    rows = list(chain.from_iterable(sentence.words for sentence in sentences))
    existing = givens_in(rows, analyzer.scheme, analyzer.columns) if keep_existing else []
    written = [row[FORM] for row in rows]
    has_readings = any(sentence.readings for sentence in sentences)
    read = [form for sentence in sentences for form in sentence.forms_as_read()] if has_readings else None
    analyses = analyzer.analyze_flat(written, _lengths(sentences), existing, top, read, with_confidence)
    if analyses is None:
        return None
    for column in analyzer.columns:
        # UD has no blank part of speech; X is its value for a word that fits no other.
        missing = "X" if column == UPOS and analyzer.scheme is UD else BLANK
        values = analyses.lemmas if column == LEMMA else map(attrgetter(_FIELDS[column]), analyses.tags)
        for row, value in zip(rows, values, strict=True):
            if not keep_existing or row[column] == BLANK:
                row[column] = value or missing
    for row in rows:
        if "Confidence=" in row[MISC] or "Analysis" in row[MISC]:
            # These spoke of an earlier analysis.
            row[MISC] = "|".join(item for item in row[MISC].split("|") if not _OUR_MISC.match(item)) or BLANK
    return analyses


def annotate(
    analyzer: Analyzer, sentences: Sequence[Sentence], keep_existing: bool = False, top: int = 1
) -> list[list[Word]]:
    """Fills the columns, and returns each sentence's words."""
    return by_sentence(_filled(analyzer, sentences, keep_existing, top, with_confidence=True), _lengths(sentences))


def _lengths(sentences: Sequence[Sentence]) -> list[int]:
    return [len(sentence.words) for sentence in sentences]


def by_token(sentence: Sentence, words: list[Word]) -> list[Word]:
    """One analysis for each token. A multiword token has its longest word's tags, and all lemmas joined by `+`."""
    if not sentence.has_ranges():
        return words
    joined = []
    for token in sentence.tokens():
        own = [words[int(row[ID]) - 1] for row in token.words]
        lemma, confidence = "+".join(word.lemma for word in own), math.prod(word.confidence for word in own)
        longest = max(own, key=lambda word: len(word.form))
        joined.append(longest._replace(form=token.row[FORM], lemma=lemma, confidence=confidence))
    return joined
