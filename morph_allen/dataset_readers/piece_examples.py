"""A treebank as a splitter learns from it: windows of labelled pieces that cross sentence ends."""

import random
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from morph_allen.corpus.sentence import BLANK, FEATS, FORM, LEMMA, UPOS, Sentence, Token
from morph_allen.morphology.casing import Casing, has_dotted_i
from morph_allen.morphology.folding import Folding, alphabet_of
from morph_allen.morphology.schemes import UNIMORPH, UNIMORPH_PARTS_OF_SPEECH, Bundle
from morph_allen.morphology.treebank import Example
from morph_allen.network.arrays import joined, taken
from morph_allen.splitting.clues import ClueTables, Keys, Labelled
from morph_allen.splitting.expansion import ExpansionRules
from morph_allen.splitting.labels import CUT, ENDS_SENTENCE, ENDS_TOKEN, GOES_ON, SEVERAL
from morph_allen.splitting.learned import SplitterFacts
from morph_allen.splitting.pieces import Kind, PieceCutter, Pieces, preceding
from morph_allen.splitting.punctuation import is_aside, running_text
from morph_allen.splitting.spacing import guessed_spaces, spaces_of

# The clues for each part of the treebank come from the other parts, so that they are no better than they are in use.
_PARTS = 10
_WINDOW_PIECES = (30, 60)
_LEAST_SHARE_OF_ENDS = 0.005
_USUAL_SPACING, _UPPER_CASE, _LOWER_CASE = 0.1, 0.02, 0.02


class _Typed(NamedTuple):
    """A sentence in one way of typing it."""

    tokens: list[Token]
    forms: list[str]
    spaces: list[bool]


class _LabelledText(NamedTuple):
    """`expansions` has, by the row of its last piece, each expanded token and its words."""

    pieces: Pieces
    labelled: Labelled
    bundles: list[Bundle]
    expansions: dict[int, tuple[str, str]]


class PieceExamples:
    """`taught` sentences are a model's guesses. They are learned from, but the clues and facts are the treebank's."""

    def __init__(self, sentences: list[Sentence], taught: list[Sentence] | None = None) -> None:
        typed = _as_typed(sentences)
        counts = Counter(form for sentence in typed for form in sentence.forms)
        self._folding = Folding(alphabet_of(counts))
        self._casing = Casing(has_dotted_i(counts.elements()))
        self._cut, self._keys = PieceCutter(self._folding), Keys(self._casing.lower_all)
        size = -(-len(typed) // _PARTS)
        self._parts = [typed[start : start + size] for start in range(0, len(typed), size)]
        self._texts = list(map(self._labelled, self._parts))
        self._tables = [self._tables_without(text) for text in self._texts]
        self.alphabet = self._folding.alphabet
        self.facts = self._facts(sentences)
        if taught:
            self._parts.append(_as_typed(taught))
            self._texts.append(self._labelled(self._parts[-1]))
            self._tables.append(self.facts.tables)

    def examples(self, chance: random.Random | None = None) -> list[Example]:
        """With `chance`, the sentences come in a new order, and some are typed in another way."""
        examples: list[Example] = []
        for part, text, tables in zip(self._parts, self._texts, self._tables, strict=True):
            if chance:
                text = self._labelled([self._retyped(sentence, chance) for sentence in chance.sample(part, len(part))])
            examples += self._windows(text, tables, chance or random.Random(0))
        return examples

    def _retyped(self, sentence: _Typed, chance: random.Random) -> _Typed:
        if chance.random() < _USUAL_SPACING:
            return sentence._replace(
                spaces=[a and b for a, b in zip(sentence.spaces, guessed_spaces(sentence.forms), strict=True)]
            )
        draw = chance.random()
        if draw < _UPPER_CASE:
            return sentence._replace(forms=list(map(self._casing.upper, sentence.forms)))
        return sentence._replace(forms=self._casing.lower_all(sentence.forms)) if draw > 1 - _LOWER_CASE else sentence

    def _labelled(self, sentences: list[_Typed]) -> _LabelledText:
        typed = [form + " " * space for s in sentences for form, space in zip(s.forms, s.spaces, strict=True)]
        tokens, text = [token for sentence in sentences for token in sentence.tokens], "".join(typed)
        pieces = self._cut(text)
        if len(rows := (~is_aside(text, pieces)).nonzero()[0]):
            pieces = running_text(text, pieces, rows)
        # The token that each piece starts in, and the one that it ends in.
        bounds = np.cumsum(list(map(len, typed)))
        starts_in, ends_in = bounds.searchsorted(pieces.starts, side="right"), bounds.searchsorted(pieces.ends)
        sentence_of = np.repeat(np.arange(len(sentences)), [len(sentence.tokens) for sentence in sentences])
        ends_token = ends_in != np.append(starts_in[1:], -1)
        ends_sentence = sentence_of[ends_in] != np.append(sentence_of[starts_in[1:]], -1)
        lasts = ends_token.nonzero()[0]
        bundles, expansions = [GOES_ON] * len(ends_token), {}
        for first, last in zip([0, *(lasts[:-1] + 1).tolist()], lasts.tolist(), strict=True):
            own = tokens[starts_in[first] : ends_in[last] + 1]
            words = [row[FORM] for row in own[0].words] if len(own) == 1 else [token.row[FORM] for token in own]
            kind = None if len(words) == 1 or any(" " in word for word in words) else SEVERAL if len(own) == 1 else CUT
            if kind:
                expansions[last] = (
                    self._casing.lower(pieces.text_of(first, last)),
                    self._casing.lower(" ".join(self._folding(words))),
                )
            bundles[last] = _bundle(kind, bool(ends_sentence[last]), _part_of_speech(own[-1]))
        is_expanded = np.isin(np.arange(len(ends_token)), list(expansions))
        keys, shapes = self._keys(pieces)
        labelled = Labelled(keys, shapes, pieces.is_spaced, ends_token, is_expanded)
        return _LabelledText(pieces, labelled, bundles, expansions)

    def _tables_without(self, left_out: _LabelledText | None) -> ClueTables:
        others = [text.labelled for text in self._texts if text is not left_out]
        return ClueTables.of(joined(others) if others else taken(self._texts[0].labelled, np.arange(1)))

    def _facts(self, sentences: list[Sentence]) -> SplitterFacts:
        rows = [row for sentence in sentences for row in sentence.words]
        forms, lemmas = (
            self._casing.lower_all(self._folding({row[column] for row in rows})) for column in (FORM, LEMMA)
        )
        pieces, labelled = (
            joined([text.pieces for text in self._texts]),
            joined([text.labelled for text in self._texts]),
        )
        is_inner = ~(labelled.ends_token & preceding(labelled.ends_token, True))
        is_final = np.array([ENDS_SENTENCE in bundle for text in self._texts for bundle in text.bundles])
        return SplitterFacts(
            tables=self._tables_without(None),
            inner_marks=sorted(set(pieces.forms[is_inner & ~pieces.are(Kind.WORD)])),
            final_marks=sorted(set(pieces.forms[is_final & ~pieces.are(Kind.WORD)])),
            ends_without_marks=bool(pieces.are(Kind.WORD)[is_final].mean() >= _LEAST_SHARE_OF_ENDS),
            joins_over_spaces=bool((pieces.is_spaced & ~labelled.ends_token).any()),
            expansion=ExpansionRules.of(
                [pair for text in self._texts for pair in text.expansions.values()], forms, lemmas
            ),
        )

    def _windows(self, text: _LabelledText, tables: ClueTables, chance: random.Random) -> Iterator[Example]:
        rules, count = self.facts.expansion, len(text.bundles)
        forms = rules.without_marks(text.pieces.forms.tolist())
        tokens = forms.copy()
        lemmas: list[str | None] = [None] * count
        for row, (token, words) in text.expansions.items():
            (tokens[row],), lemmas[row] = rules.without_marks([token]), words
        clues = tables.clues(
            text.labelled.keys, text.labelled.shapes, text.pieces.is_spaced, np.arange(count) == count - 1
        )
        whole = Example(forms, list(text.bundles), lemmas, clues=clues, tokens=tokens)
        start = 0
        while start < count:
            end = start + chance.randint(*_WINDOW_PIECES)
            yield whole.part(slice(start, end))
            start = end


def _as_typed(sentences: list[Sentence]) -> list[_Typed]:
    tokens = [list(sentence.tokens()) for sentence in sentences]
    return [
        _Typed(own, [token.row[FORM] for token in own], spaces)
        for own, spaces in zip(tokens, spaces_of(sentences), strict=True)
    ]


@cache
def _bundle(kind: str | None, ends_sentence: bool, part_of_speech: str | None) -> Bundle:
    """The part of speech is a second task, which teaches the network more about words than their ends do."""
    labels = [ENDS_TOKEN, kind, ENDS_SENTENCE if ends_sentence else None, part_of_speech and f"UPOS={part_of_speech}"]
    return UNIMORPH.bundle(filter(None, labels))


def _part_of_speech(token: Token) -> str | None:
    row = max(token.words, key=lambda row: len(row[FORM]), default=token.row)
    if row[UPOS] != BLANK:
        return row[UPOS]
    features = UNIMORPH.tags(UNIMORPH.parse(BLANK, BLANK, row[FEATS])).features
    return features[0] if features and features[0] in UNIMORPH_PARTS_OF_SPEECH else None
