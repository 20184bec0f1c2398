"""What punctuation says in any language. A small treebank never shows all of it, so it is not left to be learned."""

import numpy as np
import regex

from morph_allen.network.arrays import taken
from morph_allen.splitting.pieces import Kind, Pieces, following, preceding

_FOOTNOTE = regex.compile(r"(?<=\S)(?:\[\d{1,3}\])++|(?<=[\p{Terminal_Punctuation}\p{Pf}\"])[¹²³⁰⁴-⁹†‡]++")
_SIGN_OF_FOOTNOTE = regex.compile(r"[\[¹²³⁰⁴-⁹†‡]")
_CAPITALS_FOR_A_SMALL_LETTER = 4


def is_aside(text: str, pieces: Pieces) -> np.ndarray:
    """Emoji and footnote marks. Each is a token, and the text around them is split as if they were not there."""
    aside = pieces.are(Kind.EMOJI)
    if _SIGN_OF_FOOTNOTE.search(text):
        for mark in _FOOTNOTE.finditer(text):
            aside[pieces.starts.searchsorted(mark.start()) : pieces.ends.searchsorted(mark.end(), side="right")] = True
    return aside


def running_text(text: str, pieces: Pieces, rows: np.ndarray) -> Pieces:
    """The pieces at `rows`, spaced as if the others were not there, and with quotation marks closed up.

    Folding makes all quotation marks alike, so only the spaces around one are left to tell which way it faces.
    """
    spaces_before = np.append(0, pieces.is_spaced.cumsum())
    is_spaced = spaces_before[following(rows, len(pieces.starts))] > spaces_before[rows]
    running = taken(pieces, rows)._replace(is_spaced=is_spaced)
    for row in (running.are(Kind.QUOTE) & is_spaced & preceding(is_spaced, True)).nonzero()[0].tolist():
        if text[running.starts[row]] in "«‹“„":
            is_spaced[row] = False
        elif text[running.starts[row]] in "»›”" and row:
            is_spaced[row - 1] = False
    return running


def openers_and_closers(pieces: Pieces) -> tuple[np.ndarray, np.ndarray]:
    is_quote, after_space = pieces.are(Kind.QUOTE), preceding(pieces.is_spaced, True)
    opens = pieces.are(Kind.OPENING) | (is_quote & after_space & ~pieces.is_spaced)
    return opens, pieces.are(Kind.CLOSING) | (is_quote & ~after_space & pieces.is_spaced)


def cannot_end_sentence(pieces: Pieces, lengths: np.ndarray) -> np.ndarray:
    """`lengths` are those of the segments: the stretches between the sentence ends that the layout forces."""
    opens, closes = openers_and_closers(pieces)
    is_needed_by_next = ~pieces.is_spaced & following(closes | pieces.are(Kind.STOP | Kind.COMMA))
    # In "“Where?” he asked", the small letter says that the sentence goes on.
    goes_on = (closes | pieces.are(Kind.ELLIPSIS)) & following(pieces.are(Kind.LOWER))
    return opens | is_needed_by_next | (goes_on & np.repeat(_capitalises_sentences(pieces, lengths), lengths))


def _capitalises_sentences(pieces: Pieces, lengths: np.ndarray) -> np.ndarray:
    """For each segment, whether it has capitals, and seldom a small letter after a stop."""
    is_upper, firsts = pieces.are(Kind.UPPER), lengths.cumsum() - lengths
    is_start = preceding(pieces.are(Kind.STOP) & ~pieces.are(Kind.ELLIPSIS) & pieces.is_spaced, True)
    is_start[firsts] = True
    votes = is_start * (is_upper.astype(np.int64) - _CAPITALS_FOR_A_SMALL_LETTER * pieces.are(Kind.LOWER))
    return np.logical_or.reduceat(is_upper, firsts) & (np.add.reduceat(votes, firsts) >= 0)
