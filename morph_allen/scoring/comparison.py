"""Pairs a gold file with a predicted one, sentence by sentence."""

from collections.abc import Iterator
from itertools import chain, zip_longest

from morph_allen.corpus import conllu
from morph_allen.corpus.files import PathLike
from morph_allen.corpus.sentence import BLANK, FEATS, FORM, Sentence
from morph_allen.errors import InputError
from morph_allen.morphology.forms import normalised
from morph_allen.morphology.schemes import UNIMORPH, Scheme, recognise
from morph_allen.scoring.metrics import Scorer, scored_rows

_SENTENCES_TO_FIND_A_FEATURE = 5000


class Comparison:
    """Reads each file once, so either may be a pipe."""

    def __init__(self, gold_path: PathLike, predicted_path: PathLike) -> None:
        self._gold_path, self._predicted_path = gold_path, predicted_path
        gold_scheme, self._gold = _open(gold_path)
        predicted_scheme, self._predicted = _open(predicted_path)
        self.scheme = gold_scheme or UNIMORPH
        if predicted_scheme not in (None, self.scheme):
            raise InputError(f"{predicted_path}: its tags are not {self.scheme.title}, as those of {gold_path} are.")

    def __iter__(self) -> Iterator[tuple[Sentence, Sentence]]:
        for gold, predicted in zip_longest(self._gold, self._predicted):
            if gold is None:
                raise InputError(
                    f"{self._predicted_path}:{predicted.line}: {self._gold_path} ends before this sentence."
                )
            if predicted is None:
                raise InputError(f"{self._gold_path}:{gold.line}: {self._predicted_path} ends before this sentence.")
            expected, found = ([row[FORM] for row in scored_rows(s, self.scheme)] for s in (gold, predicted))
            if expected != found and normalised(expected) != normalised(found):
                where = f"{self._gold_path}:{gold.line}"
                raise InputError(f"{self._predicted_path}:{predicted.line}: the words differ from those at {where}.")
            yield gold, predicted


def score_files(gold_path: PathLike, predicted_path: PathLike) -> dict[str, float]:
    comparison = Comparison(gold_path, predicted_path)
    scorer = Scorer(comparison.scheme)
    for gold, predicted in comparison:
        scorer.add(gold, predicted)
    return scorer.scores()


def _open(path: PathLike) -> tuple[Scheme | None, Iterator[Sentence]]:
    sentences = (sentence for sentence in conllu.read(path) if sentence.words)
    head = []
    for sentence in sentences:
        head.append(sentence)
        if len(head) == _SENTENCES_TO_FIND_A_FEATURE or any(row[FEATS] != BLANK for row in sentence.words):
            break
    if not head:
        raise InputError(f"{path}:1: the file has no sentences, so there is nothing to score.")
    return recognise(head, path), chain(head, sentences)
