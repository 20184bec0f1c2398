"""Pairs a gold file with a predicted one, stretch by stretch."""

from collections.abc import Iterable, Iterator
from itertools import chain

from morph_allen.corpus.sentence import BLANK, FEATS, Sentence
from morph_allen.corpus.word_table import read_treebank
from morph_allen.errors import InputError
from morph_allen.files.paths import PathLike
from morph_allen.morphology.forms import normalised
from morph_allen.morphology.schemes import UNIMORPH, Scheme, recognise
from morph_allen.scoring.alignment import Stretch, aligned, characters_of, same_words
from morph_allen.scoring.metrics import Scorer

_SENTENCES_TO_FIND_A_FEATURE = 5000


class Comparison:
    """Reads each file once, so either may be a pipe."""

    def __init__(self, gold_path: PathLike, predicted_path: PathLike) -> None:
        self._gold_path, self._predicted_path = gold_path, predicted_path
        gold_scheme, self._gold = _open(gold_path)
        predicted_scheme, self._predicted = _open(predicted_path)
        self.scheme = gold_scheme or predicted_scheme or UNIMORPH
        if gold_scheme and predicted_scheme not in (None, self.scheme):
            raise InputError(f"{predicted_path}: its tags are not {self.scheme.title}, as those of {gold_path} are.")

    def __iter__(self) -> Iterator[Stretch]:
        return stretches(self._gold, self._predicted, self._gold_path, self._predicted_path)


def stretches(
    gold: Iterable[Sentence], predicted: Iterable[Sentence], gold_path: object, predicted_path: object
) -> Iterator[Stretch]:
    wanted, found = _Side(gold, gold_path), _Side(predicted, predicted_path)
    while wanted.start() | found.start():
        if wanted.held and found.held and _have_same_words(wanted.held[0], found.held[0]):
            yield same_words(wanted.held[0], found.held[0])
            continue
        ahead, behind = (wanted, found) if wanted.held else (found, wanted)
        # `surplus` is what one side has read beyond the other, whose last sentence is `pending`.
        surplus, pending = characters_of(ahead.held[0]), "".join(map(characters_of, behind.held))
        while surplus != pending:
            if not (surplus.startswith(pending) or pending.startswith(surplus)):
                raise InputError(f"{found.place()}: the text differs from that at {wanted.place()}.")
            if len(pending) > len(surplus):
                ahead, behind, surplus, pending = behind, ahead, pending, surplus
            if not behind.read_on():
                raise InputError(f"{ahead.place()}: {behind.path} ends before this sentence does.")
            surplus, pending = surplus[len(pending) :], characters_of(behind.held[-1])
        yield aligned(wanted.held, found.held)


class _Side:
    """One file's sentences, with those of the current stretch `held`."""

    def __init__(self, sentences: Iterable[Sentence], path: object) -> None:
        self._sentences, self.path = iter(sentences), path
        self.held: list[Sentence] = []

    def start(self) -> bool:
        self.held = []
        return self.read_on()

    def read_on(self) -> bool:
        if sentence := next(self._sentences, None):
            self.held.append(sentence)
        return sentence is not None

    def place(self) -> str:
        return f"{self.path}:{self.held[-1].line}"


def _have_same_words(gold: Sentence, predicted: Sentence) -> bool:
    wanted, found = gold.forms, predicted.forms
    return wanted == found or (len(wanted) == len(found) and normalised(wanted) == normalised(found))


def score_files(gold_path: PathLike, predicted_path: PathLike) -> dict[str, float]:
    comparison = Comparison(gold_path, predicted_path)
    scorer = Scorer(comparison.scheme)
    for stretch in comparison:
        scorer.add(stretch)
    scorer.print_notes()
    return scorer.scores()


def _open(path: PathLike) -> tuple[Scheme | None, Iterator[Sentence]]:
    sentences = (sentence for sentence in read_treebank(path) if sentence.words)
    head = []
    for sentence in sentences:
        head.append(sentence)
        if len(head) == _SENTENCES_TO_FIND_A_FEATURE or any(row[FEATS] != BLANK for row in sentence.words):
            break
    if not head:
        raise InputError(f"{path}:1: the file has no sentences, so there is nothing to score.")
    return recognise(head, path), chain(head, sentences)
