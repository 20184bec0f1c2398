"""Finds the words of a treebank whose annotation is most likely wrong, by models that did not train on them."""

import io
import math
import sys
import tempfile
from collections.abc import Iterator
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any, NamedTuple

from morph_allen.analysis.analyzer import Analyzer
from morph_allen.analysis.annotation import annotate
from morph_allen.corpus import conllu
from morph_allen.corpus.sentence import BLANK, FEATS, FORM, LEMMA, UPOS, Row, Sentence
from morph_allen.corpus.word_table import read_treebank
from morph_allen.errors import InputError
from morph_allen.files.paths import PathLike
from morph_allen.morphology.schemes import UNIMORPH, recognise
from morph_allen.morphology.treebank import Treebank
from morph_allen.network.batching import chunks

# Each model learns from three quarters of the treebank.
FOLDS = 4
_CONTEXT_WORDS = 6
_LEAST_CHANCE = 1e-6


class Doubt(NamedTuple):
    """`score` is the log of how much better the odds of the suggestion are than those of the annotation."""

    line: int
    score: float
    form: str
    lemma: str
    tags: str
    suggested_lemma: str
    suggested_tags: str
    context: str


def doubts_in(path: PathLike, **options: Any) -> list[Doubt]:
    """The words that a model would analyse otherwise, the most doubtful first. `options` are for training."""
    from morph_allen.training.job import train

    sentences = [sentence for sentence in read_treebank(path) if sentence.words]
    Treebank.of(str(path), sentences, recognise(sentences, path) or UNIMORPH)  # Faults are named in the user's file.
    if len(sentences) < 2 * FOLDS:
        raise InputError(f"{path}: checking needs at least {2 * FOLDS} sentences, and the file has {len(sentences)}.")
    doubts: list[Doubt] = []
    for fold in range(FOLDS):
        print(f"Training model {fold + 1} of {FOLDS}.", file=sys.stderr)
        with tempfile.TemporaryDirectory() as folder:
            others = Path(folder, "others.conllu")
            conllu.write((own for number, own in enumerate(sentences) if number % FOLDS != fold), others)
            with redirect_stderr(io.StringIO()):  # It would speak of files that are about to go.
                analyzer = train(others, Path(folder, "run"), overrides={"stages": {}}, **options)
            for chunk in chunks(sentences[fold::FOLDS], 16_000, lambda own: len(own.words)):
                doubts += _doubts(analyzer, chunk)
    return sorted(doubts, key=lambda doubt: (-doubt.score, doubt.line))


def _doubts(analyzer: Analyzer, sentences: list[Sentence]) -> Iterator[Doubt]:
    suggested, kept = ([sentence.copy() for sentence in sentences] for _ in range(2))
    best, given = annotate(analyzer, suggested), annotate(analyzer, kept, keep_existing=True)
    for number, sentence in enumerate(sentences):
        for position, row in enumerate(sentence.words):
            # Gaps were filled in `kept`, so they raise no doubt.
            own, other = kept[number].words[position], suggested[number].words[position]
            if (own[LEMMA], analyzer.scheme.read(own)) == (other[LEMMA], analyzer.scheme.read(other)):
                continue
            score = _log_odds(best[number][position].confidence) - _log_odds(given[number][position].confidence)
            analyses = row[LEMMA], _tags(row), other[LEMMA], _tags(other)
            yield Doubt(sentence.line_of(row), score, row[FORM], *analyses, _context(sentence.forms, position))


def _log_odds(chance: float) -> float:
    return math.log(max(chance, _LEAST_CHANCE) / max(1 - chance, _LEAST_CHANCE))


def _tags(row: Row) -> str:
    return " ".join(tag for tag in row[UPOS : FEATS + 1] if tag != BLANK) or BLANK


def _context(forms: list[str], position: int) -> str:
    before, after = forms[max(0, position - _CONTEXT_WORDS) : position], forms[position + 1 :][:_CONTEXT_WORDS]
    return " ".join([*before, f"[{forms[position]}]", *after])
