"""Splitting by spaCy's rules for the language, for a model with no learned splitter."""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from morph_allen.morphology.text_rules import MULTILINGUAL, TextRules
from morph_allen.network.arrays import each
from morph_allen.splitting.labels import Expansion, Labels
from morph_allen.splitting.pieces import Kind, Pieces, following, preceding
from morph_allen.splitting.punctuation import openers_and_closers

_SHOUTED_ELISION = re.compile(r"\b[A-Z]++'[A-Z]++\b")
_KNOWN_STRINGS = 10_000
# spaCy's rules take quadratic time on a long run of punctuation, so a longer run stays one word.
_LONG_RUN = re.compile(r"(?<!\S)\S{200,}")


class RuleLabeller:
    expands = False

    def __init__(self, rules: TextRules, fold: Callable[[list[str]], list[str]]) -> None:
        self._rules, self._fold = rules, fold
        self._tokenizer: Any = None

    def fold(self, forms: list[str]) -> list[str]:
        return self._fold(forms)

    def label(self, pieces: Pieces, lengths: np.ndarray, must_end: np.ndarray, is_given: bool = False) -> Labels:
        is_spaced = pieces.is_spaced | must_end
        sizes = each(len, pieces.forms.tolist(), np.int64)
        ends = (sizes + is_spaced).cumsum() - is_spaced
        text = "".join(
            form + " " * space for form, space in zip(pieces.forms.tolist(), is_spaced.tolist(), strict=True)
        )
        cuts = self._token_ends(text)
        ends_token = is_spaced | np.isin(ends, cuts)
        token_rows = ends_token.nonzero()[0]
        token_starts = (ends - sizes)[np.append(0, token_rows[:-1] + 1)]
        inner_cuts: dict[int, list[int]] = {}
        for cut in np.setdiff1d(cuts, np.append(ends, ends + is_spaced)).tolist():
            row = ends.searchsorted(cut)
            if pieces.forms[row].isalpha():  # Any other piece is a cluster, a number or an address.
                inner_cuts.setdefault(int(token_rows.searchsorted(row)), []).append(cut)
        expansions = {}
        for token, own in inner_cuts.items():
            bounds = [token_starts[token], *own, ends[token_rows[token]]]
            expansions[int(token_rows[token])] = Expansion([text[a:b] for a, b in pairwise(bounds)], is_cut=True)
        return Labels(ends_token, _after_stops(pieces, ends_token), expansions)

    def _token_ends(self, text: str) -> np.ndarray:
        import spacy

        # spaCy remembers every string that it meets.
        if self._tokenizer is None or len(self._tokenizer.vocab.strings) > _KNOWN_STRINGS:
            self._tokenizer = _tokenizer_for(self._rules)
        if isinstance(self._tokenizer, spacy.tokenizer.Tokenizer):
            text = _SHOUTED_ELISION.sub(lambda word: word[0].lower(), text)  # The rules know only "don't".
            text = _LONG_RUN.sub(lambda run: "x" * len(run[0]), text)
        return self._tokenizer(text).to_array(["IDX", "LENGTH"]).sum(axis=1).astype(np.int64)


def _tokenizer_for(rules: TextRules) -> Any:
    import spacy

    try:
        language = spacy.util.get_lang_class(rules.language)()
    except ImportError:  # spaCy lacks the language, or the segmenter that it would need.
        language = spacy.blank(MULTILINGUAL)
    language.vocab.lex_attr_getters = {}
    tokenizer = language.tokenizer
    if isinstance(tokenizer, spacy.tokenizer.Tokenizer):
        for form in [form for form in rules.forms if len(tokenizer(form)) > 1]:
            tokenizer.add_special_case(form, [{"ORTH": form}])
    return tokenizer


def _after_stops(pieces: Pieces, ends_token: np.ndarray) -> np.ndarray:
    """A sentence ends with a stop that is a token by itself, and with the stops and closing marks right after it."""
    is_stop = pieces.are(Kind.STOP | Kind.ELLIPSIS) & ends_token & preceding(ends_token, True)
    _, closes = openers_and_closers(pieces)
    is_trailing = (
        is_stop
        | closes
        | (pieces.are(Kind.QUOTE) & ~preceding(pieces.is_spaced, True) & following(~pieces.are(Kind.WORD)))
    )
    runs = (~is_trailing).cumsum()
    has_stop = np.bincount(runs, is_stop)[runs] > 0
    return is_trailing & has_stop & ~following(is_trailing) & ~following(pieces.are(Kind.COMMA))
