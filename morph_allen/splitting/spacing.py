"""The spaces between tokens, where only the tokens are known."""

import regex

from morph_allen.corpus.sentence import FORM, MISC, Sentence
from morph_allen.splitting.pieces import UNSPACED_SCRIPTS

_UNSPACED = regex.compile(rf"[{UNSPACED_SCRIPTS}\p{{ea=F}}]")
_LEANS_LEFT = regex.compile(r"[\p{Terminal_Punctuation}\p{Pe}\p{Pf}…%]+$|\p{L}?['’]\p{L}{1,3}$|-\p{L}")
_LEANS_RIGHT = regex.compile(r"[\p{Ps}\p{Pi}¿¡]$|\p{L}+['’]$")


def guessed_spaces(forms: list[str]) -> list[bool]:
    """Whether a space follows each token of a sentence, as most writers would type it."""
    spaces, is_in_quotes = [True] * len(forms), False
    for position, form in enumerate(forms):
        is_in_quotes ^= form == '"'
        leans_left = not is_in_quotes if form == '"' else _LEANS_LEFT.match(form)
        leans_right = is_in_quotes if form == '"' else _LEANS_RIGHT.match(form)
        if position and (leans_left or _UNSPACED.match(form)):
            spaces[position - 1] = False
        if leans_right or _UNSPACED.match(form[-1]):
            spaces[position] = False
    return spaces


def marked_spaces(sentence: Sentence) -> list[bool]:
    return ["SpaceAfter=No" not in token.row[MISC] for token in sentence.tokens()]


def spaces_of(sentences: list[Sentence]) -> list[list[bool]]:
    """The treebank's own spacing or, if it marks none, a guess."""
    marked = list(map(marked_spaces, sentences))
    if not all(map(all, marked)):
        return marked
    return [guessed_spaces([token.row[FORM] for token in sentence.tokens()]) for sentence in sentences]


def running_text_of(sentences: list[Sentence]) -> str:
    """The text that a treebank was made from, as far as it tells."""
    parts = []
    for sentence, spaces in zip(sentences, spaces_of(sentences), strict=True):
        if any(row[0].startswith(("# newdoc", "# newpar")) for row in sentence.rows):
            parts.append("\n\n")
        parts += [token.row[FORM] + " " * space for token, space in zip(sentence.tokens(), spaces, strict=True)]
    return "".join(parts)
