"""Splits a passage of text, whichever labeller it has. Every interface comes through here."""

import threading
from collections.abc import Callable

import numpy as np

from morph_allen.morphology.casing import Casing
from morph_allen.network.arrays import each
from morph_allen.splitting.expansion import in_typed_letters
from morph_allen.splitting.labels import Labeller, Labels
from morph_allen.splitting.layout import Layout, layout_of
from morph_allen.splitting.pieces import Kind, PieceCutter, following, preceding
from morph_allen.splitting.punctuation import cannot_end_sentence, is_aside, running_text
from morph_allen.splitting.spacing import guessed_spaces
from morph_allen.splitting.tokens import Tokens, tokens_of


class Splitter:
    """Safe to share between threads. `is_known` tells whether the treebank has a word."""

    def __init__(self, labeller: Labeller, casing: Casing, is_known: Callable[[str], bool]) -> None:
        self._labeller, self._casing, self._is_known = labeller, casing, is_known
        self._cut = PieceCutter(labeller.fold)
        self._lock = threading.Lock()

    def split(self, text: str, by_lines: bool = False) -> Tokens | None:
        """`None` if there is only white space. With `by_lines`, each line is one sentence."""
        with self._lock:
            pieces = self._cut(text)
            if not len(pieces.starts):
                return None
            layout = layout_of(text, pieces, self._is_known, by_lines)
            labels = self._labels(text, layout)
        if by_lines:
            labels = labels._replace(ends_sentence=layout.ends_paragraph)
        return tokens_of(text, layout, labels, self._casing, self._labeller.fold)

    def expand(self, sentences: list[list[str]]) -> dict[int, list[str]]:
        """The words of those given tokens that hold several, by each token's place among all."""
        if not self._labeller.expands:
            return {}
        forms = [form for forms in sentences for form in forms]
        bounds = (each(len, forms, np.int64) + 1).cumsum()
        with self._lock:
            pieces = self._cut(" ".join(forms))
            if not len(pieces.starts):
                return {}
            owners = bounds.searchsorted(pieces.starts, side="right")
            is_last = owners != following(owners, -1)
            spaces = np.array([space for forms in sentences for space in guessed_spaces(forms)])
            pieces = pieces._replace(is_spaced=np.where(is_last, spaces[owners], pieces.is_spaced))
            lengths = np.bincount(np.repeat(np.arange(len(sentences)), list(map(len, sentences)))[owners])
            labels = self._labeller.label(pieces, lengths[lengths > 0], is_last, is_given=True)
        firsts = owners.searchsorted(owners)
        return {
            int(owners[row]): in_typed_letters(
                own.words, forms[owners[row]], pieces.text_of(firsts[row], row), self._casing
            )
            for row, own in labels.expansions.items()
        }

    def _labels(self, text: str, layout: Layout) -> Labels:
        pieces, ends_sentence = layout.pieces, layout.ends_sentence.copy()
        is_apart = is_aside(text, pieces) | layout.is_list_mark
        is_alone = is_apart | pieces.are(Kind.ALONE)
        ends_token = is_alone | following(is_alone) | ends_sentence
        # The parts of a list's number, as in "1.", are one token.
        ends_token &= ~(layout.is_list_mark & following(layout.is_list_mark & pieces.are(Kind.STOP)))
        rows = (~is_apart).nonzero()[0]
        if not len(rows):
            return Labels(ends_token, ends_sentence, {})
        segments = preceding(ends_sentence).cumsum()[rows]
        _, lengths = np.unique(segments, return_counts=True)
        running = running_text(text, pieces, rows)
        found = self._labeller.label(running, lengths, ends_token[rows])
        ends_token[rows] = found.ends_token
        is_inner_end = (
            found.ends_sentence & ~cannot_end_sentence(running, lengths) & (segments == following(segments, -1))
        )
        # What was set aside after a sentence's last piece belongs to that sentence.
        ends_sentence[following(rows, 0)[is_inner_end] - 1] = True
        return Labels(ends_token, ends_sentence, {int(rows[row]): own for row, own in found.expansions.items()})
