"""Pairs the words of two analyses of one text that split it differently, by the rules of CoNLL 2018."""

import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from morph_allen.corpus.sentence import FORM, ID, Row, Sentence


class Stretch(NamedTuple):
    """The sentences of both files between two places where both end one, and the pairs of their words that match."""

    gold: list[Sentence]
    predicted: list[Sentence]
    pairs: list[tuple[Row, Row]]
    gold_tokens: int
    predicted_tokens: int
    shared_tokens: int


class _Word(NamedTuple):
    """`start` and `end` are those of the word's token, counted in `characters_of` the stretch."""

    row: Row
    start: int
    end: int
    in_multiword: bool


def characters_of(sentence: Sentence) -> str:
    return "".join(_characters(token.row) for token in sentence.tokens())


def same_words(gold: Sentence, predicted: Sentence) -> Stretch:
    """The stretch of two sentences with the same words. They may still differ in their range lines."""
    pairs = list(zip(gold.words, predicted.words, strict=True))
    if not (gold.has_ranges() or predicted.has_ranges()):
        return Stretch([gold], [predicted], pairs, len(pairs), len(pairs), len(pairs))
    wanted, found = ({token.row[ID] for token in sentence.tokens()} for sentence in (gold, predicted))
    return Stretch([gold], [predicted], pairs, len(wanted), len(found), len(wanted & found))


def aligned(gold: list[Sentence], predicted: list[Sentence]) -> Stretch:
    """The two lists must have the same characters."""
    gold_words, predicted_words = _words(gold), _words(predicted)
    wanted, found = ({(word.start, word.end) for word in words} for words in (gold_words, predicted_words))
    pairs = list(_pairs(gold_words, predicted_words))
    return Stretch(gold, predicted, pairs, len(wanted), len(found), len(wanted & found))


def _characters(row: Row) -> str:
    return unicodedata.normalize("NFD", "".join(row[FORM].split()))


def _words(sentences: list[Sentence]) -> list[_Word]:
    words, end = [], 0
    for sentence in sentences:
        for token in sentence.tokens():
            start, end = end, end + len(_characters(token.row))
            words += [_Word(row, start, end, token.is_multiword) for row in token.words]
    return words


def _pairs(gold: list[_Word], found: list[_Word]) -> Iterator[tuple[Row, Row]]:
    """Plain words match where their spans do. Around a multiword token, words are matched by their forms."""
    g = f = 0
    while g < len(gold) and f < len(found):
        if gold[g].in_multiword or found[f].in_multiword:
            end = gold[g].end if gold[g].in_multiword else found[f].end
            # A plain word that starts before the multiword token is no part of its region.
            if not found[f].in_multiword and found[f].start < gold[g].start:
                f += 1
            elif not gold[g].in_multiword and gold[g].start < found[f].start:
                g += 1
            gold_end, found_end = _region_ends(gold, found, g, f, end)
            yield from _common_forms(gold[g:gold_end], found[f:found_end])
            g, f = gold_end, found_end
        elif (gold[g].start, gold[g].end) == (found[f].start, found[f].end):
            yield gold[g].row, found[f].row
            g, f = g + 1, f + 1
        elif gold[g].start <= found[f].start:
            g += 1
        else:
            f += 1


def _region_ends(gold: list[_Word], found: list[_Word], g: int, f: int, end: int) -> tuple[int, int]:
    """Takes words from both sides, in the order of the text, until no multiword token reaches further."""

    def is_inside(words: list[_Word], at: int) -> bool:
        return at < len(words) and (words[at].start < end if words[at].in_multiword else words[at].end <= end)

    while is_inside(gold, g) or is_inside(found, f):
        if g < len(gold) and (f == len(found) or gold[g].start <= found[f].start):
            word, g = gold[g], g + 1
        else:
            word, f = found[f], f + 1
        if word.in_multiword:
            end = max(end, word.end)
    return g, f


def _common_forms(gold: list[_Word], found: list[_Word]) -> Iterator[tuple[Row, Row]]:
    """A longest common subsequence. Which of several it is decides the scores, so it is the one that udeval takes."""
    wanted, given = ([_compared_form(word) for word in words] for words in (gold, found))
    longest = [[0] * (len(given) + 1) for _ in range(len(wanted) + 1)]
    for g in reversed(range(len(wanted))):
        for f in reversed(range(len(given))):
            is_same = wanted[g] == given[f]
            longest[g][f] = 1 + longest[g + 1][f + 1] if is_same else max(longest[g + 1][f], longest[g][f + 1])
    g = f = 0
    while g < len(wanted) and f < len(given):
        if wanted[g] == given[f]:
            yield gold[g].row, found[f].row
            g, f = g + 1, f + 1
        elif longest[g][f] == longest[g + 1][f]:
            g += 1
        else:
            f += 1


def _compared_form(word: _Word) -> str:
    return (unicodedata.normalize("NFD", word.row[FORM]) if word.in_multiword else _characters(word.row)).lower()
