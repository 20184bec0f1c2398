"""Annotated sentences as training sees them, with gaps told apart from `_` values."""

import re
import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

from morph_allen.corpus import files
from morph_allen.corpus.sentence import BLANK, FEATS, FORM, LEMMA, UPOS, Row, Sentence
from morph_allen.errors import InputError
from morph_allen.morphology.forms import normalised
from morph_allen.morphology.schemes import Bundle, Scheme


class Example(NamedTuple):
    """A sentence's forms with their annotation, where `None` is a gap."""

    forms: list[str]
    bundles: list[Bundle | None]
    lemmas: list[str | None]
    treebank: int


def lemma_of(row: Row, underscore_is_lemma: bool = False) -> str | None:
    lemma = row[LEMMA].strip(" ") or row[LEMMA]
    if lemma != BLANK or row[FORM] == BLANK:
        return lemma
    return BLANK if underscore_is_lemma and (row[UPOS], row[FEATS]) != (BLANK, BLANK) else None


def treebank_name(path: files.PathLike) -> str:
    """`tr_imst` for `tr_imst-um-train.conllu.gz`; otherwise the file's name without its suffixes."""
    return re.sub(r"-(um|ud)-\w+$", "", files.stem(path))


@dataclass
class Treebank:
    """`decomposed` says that the file is in NFD. Its examples are in NFC all the same."""

    name: str
    path: str
    sentences: list[Sentence]
    examples: list[Example]
    decomposed: bool

    @classmethod
    def of(
        cls, path: str, sentences: list[Sentence], scheme: Scheme, index: int = 0, underscore_is_lemma: bool = False
    ) -> "Treebank":
        text = " ".join(row[FORM] + " " + row[LEMMA] for sentence in sentences for row in sentence.words)
        decomposed = unicodedata.is_normalized("NFD", text) and not unicodedata.is_normalized("NFC", text)
        annotated, examples = [], []
        for sentence in sentences:
            bundles = [None if scheme.is_gap(row) else scheme.read(row) for row in sentence.words]
            lemmas = [lemma_of(row, underscore_is_lemma) for row in sentence.words]
            if decomposed:
                lemmas = [lemma and unicodedata.normalize("NFC", lemma) for lemma in lemmas]
            if any(bundle is not None for bundle in bundles) or any(lemmas):
                annotated.append(sentence)
                examples.append(Example(normalised(sentence.forms), bundles, lemmas, index))
        if not examples:
            cause = "no word has a lemma or a tag" if any(s.words for s in sentences) else "the file has no sentences"
            raise InputError(f"{path}:1: {cause}, so there is nothing to learn from or score against.")
        return cls(treebank_name(path), path, annotated, examples, decomposed)

    def part(self, positions: list[int]) -> "Treebank":
        sentences, examples = [self.sentences[p] for p in positions], [self.examples[p] for p in positions]
        return Treebank(self.name, self.path, sentences, examples, self.decomposed)

    def summary(self) -> str:
        words = count_words(self.examples)
        no_lemma = sum(example.lemmas.count(None) for example in self.examples)
        no_bundle = sum(example.bundles.count(None) for example in self.examples)
        gaps = f"{no_lemma:,} without a lemma, {no_bundle:,} without a bundle"
        return f"{self.path}: {len(self.examples):,} annotated sentences, {words:,} words ({gaps})"


def count_words(examples: list[Example]) -> int:
    return sum(len(example.forms) for example in examples)
