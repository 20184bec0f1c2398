"""Writes analyses into a sentence's own CoNLL-U rows."""

from collections.abc import Sequence
from operator import attrgetter

from morph_allen.analysis.analyzer import Analyzer
from morph_allen.analysis.word import Word
from morph_allen.corpus.sentence import BLANK, FEATS, LEMMA, UPOS, XPOS, Sentence
from morph_allen.morphology.givens import given_in

_FIELDS = {LEMMA: "lemma", UPOS: "upos", XPOS: "xpos", FEATS: "feats"}


def annotate(
    analyzer: Analyzer, sentences: Sequence[Sentence], keep_existing: bool = False, top: int = 1
) -> list[list[Word]]:
    """Fills the columns that the model predicts, in place, and returns the analyses."""
    rows = [row for sentence in sentences for row in sentence.words]
    existing = [given_in(row, analyzer.scheme) for row in rows] if keep_existing else []
    analyses = analyzer.analyze_batch([sentence.forms for sentence in sentences], existing, top)
    words = [word for analysis in analyses for word in analysis]
    for column in analyzer.columns:
        # UD has no blank part of speech; X is its value for a word that fits no other.
        missing = "X" if column == UPOS else BLANK
        for row, value in zip(rows, map(attrgetter(_FIELDS[column]), words), strict=True):
            if not keep_existing or row[column] == BLANK:
                row[column] = value or missing
    return analyses
