"""Annotated sentences as training sees them, with gaps told apart from `_` values."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from morph_allen.corpus.sentence import BLANK, DEPREL, FEATS, FORM, HEAD, LEMMA, Sentence
from morph_allen.errors import InputError
from morph_allen.files.paths import PathLike, as_text, stem
from morph_allen.morphology.folding import Folding
from morph_allen.morphology.forms import normalised
from morph_allen.morphology.gaps import lemma_of, tags_in
from morph_allen.morphology.patterns import TagPattern
from morph_allen.morphology.schemes import Bundle, Scheme


@dataclass(frozen=True, slots=True)
class Example:
    """A sentence's forms with their annotation, where `None` is a gap.

    `patterns` says what is known of a word whose bundle is a gap, if anything is in this sentence. A splitter's
    examples also have `clues`, and `tokens` for the lemma decoder to read in place of the forms.
    """

    forms: list[str]
    bundles: list[Bundle | None]
    lemmas: list[str | None]
    treebank: int = 0
    patterns: list[TagPattern | None] | None = None
    clues: np.ndarray | None = None
    tokens: list[str] | None = None

    def __len__(self) -> int:
        return len(self.forms)

    def windows(self, length: int) -> Iterator["Example"]:
        for start in range(0, len(self), length):
            yield self if len(self) <= length else self.part(slice(start, start + length))

    def part(self, words: slice) -> "Example":
        values: dict[str, Any] = {own.name: getattr(self, own.name) for own in fields(self) if own.name != "treebank"}
        return replace(self, **{name: value[words] for name, value in values.items() if value is not None})


def treebank_name(path: PathLike) -> str:
    """`tr_imst` for `tr_imst-um-train.conllu.gz`; otherwise the file's name without its suffixes."""
    return re.sub(r"-(um|ud)-\w+$", "", as_text(stem(path)))


@dataclass
class Treebank:
    """`decomposed` says that the file is mostly in NFD. Its examples are in NFC all the same.

    If their forms are folded, `alphabet` says to what. `is_guessed` says that a model made the annotation.
    """

    name: str
    path: str
    sentences: list[Sentence]
    examples: list[Example]
    decomposed: bool
    alphabet: str = ""
    is_guessed: bool = False

    @classmethod
    def of(
        cls, path: str, sentences: list[Sentence], scheme: Scheme, index: int = 0, underscore_is_lemma: bool = False
    ) -> "Treebank":
        rows = [row for sentence in sentences for row in sentence.words]
        if 2 * sum(row[FORM] == BLANK for row in rows) > len(rows):
            raise InputError(
                f"{path}:1: most forms are _. This treebank is published without its text; add that first."
            )
        annotated, examples = [], []
        for sentence, tags in zip(sentences, tags_in(sentences, scheme), strict=True):
            lemmas = [_composed(lemma_of(row, underscore_is_lemma)) for row in sentence.words]
            for position in _mistyped(sentence):
                lemmas[position] = None
            if any(own is not None for own in tags) or any(lemmas):
                bundles = [own if isinstance(own, str) else None for own in tags]
                patterns = [own if isinstance(own, TagPattern) else None for own in tags]
                annotated.append(sentence)
                examples.append(
                    Example(normalised(sentence.forms), bundles, lemmas, index, patterns if any(patterns) else None)
                )
        if not examples:
            cause = "no word has a lemma or a tag" if rows else "the file has no sentences"
            raise InputError(f"{path}:1: {cause}, so there is nothing to learn from or score against.")
        return cls(treebank_name(path), path, annotated, examples, _is_decomposed(row[LEMMA] for row in rows))

    def part(self, positions: list[int]) -> "Treebank":
        sentences, examples = [self.sentences[p] for p in positions], [self.examples[p] for p in positions]
        return replace(self, sentences=sentences, examples=examples)

    def folded(self, folding: Folding) -> "Treebank":
        examples = [replace(example, forms=folding(example.forms)) for example in self.examples]
        return replace(self, examples=examples, alphabet=folding.alphabet)

    def summary(self) -> str:
        no_lemma = sum(example.lemmas.count(None) for example in self.examples)
        in_part = sum(pattern is not None for example in self.examples for pattern in example.patterns or ())
        no_bundle = sum(example.bundles.count(None) for example in self.examples) - in_part
        gaps = f"{no_lemma:,} without a lemma, {no_bundle:,} without a bundle"
        gaps += f", {in_part:,} with a part of one" if in_part else ""
        return f"{self.path}: {len(self.examples):,} annotated sentences, {count_words(self.examples):,} words ({gaps})"


def clues_of(examples: Sequence[Example]) -> np.ndarray:
    """An example without clues has the one clue 0 for each word."""
    return np.concatenate([np.zeros((len(own), 1), np.int64) if own.clues is None else own.clues for own in examples])


def count_words(examples: Iterable[Example]) -> int:
    return sum(map(len, examples))


def _mistyped(sentence: Sentence) -> Iterator[int]:
    """The words whose lemma is that of the word that was meant: typos, and the parts of a word that was split."""
    for position, row in enumerate(sentence.words):
        if row[DEPREL] == "goeswith" or "Typo=Yes" in row[FEATS]:
            yield position
        if row[DEPREL] == "goeswith" and row[HEAD].isdecimal() and 0 < int(row[HEAD]) <= len(sentence.words):
            yield int(row[HEAD]) - 1


def _composed(lemma: str | None) -> str | None:
    """A lemma that is in neither normal form, as Arabic ones often are, keeps the treebank's order of marks."""
    return unicodedata.normalize("NFC", lemma) if lemma and unicodedata.is_normalized("NFD", lemma) else lemma


def _is_decomposed(lemmas: Iterable[str]) -> bool:
    return sum(unicodedata.is_normalized("NFD", x) - unicodedata.is_normalized("NFC", x) for x in lemmas) > 0
