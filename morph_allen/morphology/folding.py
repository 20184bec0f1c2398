"""Folding: text is typed in many ways, and the network and the lexicons read the one way that the treebank shows."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache

import regex

from morph_allen.morphology.forms import normalised
from morph_allen.morphology.lookalikes import script_of, skeleton

# The members of a kind never differ in meaning enough to matter. The first stands in where the treebank has none.
KINDS = APOSTROPHES, QUOTES, DASHES = ("'‘’‚‛ʼʻ´`′‹›＇", '"“”„‟«»″〝〞＂', "-‐‑‒–—―−﹣")

# Joiners, variation selectors and tags are invisible too, but some scripts and emoji need them.
_INVISIBLE = regex.compile(
    r"[\p{Default_Ignorable_Code_Point}--[\p{Join_Control}\p{VS}\U000e0020-\U000e007f]]", regex.V1
)
# What a writer may add to a word or leave out: marks set on a letter, lengthening strokes and joiners.
_OPTIONAL = regex.compile(r"[\P{ccc=0}\p{Join_Control}[\p{Extender}&&\p{Lm}]]", regex.V1)
_NEVER_CONFUSED = regex.compile(r"[\p{ASCII}\p{Ideographic}\P{L}]")
_SHAPE_ONLY = ("<isolated>", "<initial>", "<medial>", "<final>", "<noBreak>")
# Latin beside Greek or Cyrillic: the three share the shapes of many letters.
_MIXED_SCRIPTS = re.compile(r"[a-zA-Z][\u0370-\u052f]|[\u0370-\u052f][a-zA-Z]")
_GREEK_OR_CYRILLIC = re.compile(r"[\u0370-\u052f]")
# A treebank "almost never" uses what it has in fewer than one word in so many.
_WORDS_FOR_A_MARK, _WORDS_FOR_A_LETTER = 500, 10_000


def alphabet_of(form_counts: Mapping[str, int]) -> str:
    """The characters that a treebank uses, commonest first, with one member of each kind."""
    counts: Counter[str] = Counter()
    for form, count in form_counts.items():
        counts.update(dict.fromkeys(_plain(form), count))
    words = sum(form_counts.values())
    alphabet = ""
    for character, count in counts.most_common():
        if kind := _kind_of(character):
            is_used = not any(member in alphabet for member in kind)
        else:
            is_used = count * (_WORDS_FOR_A_MARK if _OPTIONAL.match(character) else _WORDS_FOR_A_LETTER) >= words
        alphabet += character * is_used
    return alphabet


class Folding:
    """A character of the `alphabet` is never changed. Any other becomes the nearest that is there, if one is near."""

    def __init__(self, alphabet: str) -> None:
        self.alphabet = alphabet
        self._outside = re.compile(f"[^\\t{re.escape(alphabet)}]")
        self._nearest = cache(self._find_nearest)
        self.one = lru_cache(maxsize=2**15)(self._fold)

    def __call__(self, forms: Iterable[str]) -> list[str]:
        forms = normalised(forms)
        text = "\t".join(forms)
        changed = [match.start() for match in self._outside.finditer(text)]
        if _GREEK_OR_CYRILLIC.search(text):
            changed = sorted(changed + [match.start() for match in _MIXED_SCRIPTS.finditer(text)])
        # Only the forms with such a character are touched, so clean text costs next to nothing.
        position = counted = 0
        for start in changed:
            position, counted = position + text.count("\t", counted, start), start
            forms[position] = self.one(forms[position])
        return forms

    def _fold(self, form: str) -> str:
        folded = _plain(form)
        # A foreign word keeps its marks.
        if any(letter.isalpha() and letter.lower() in self.alphabet for letter in folded):
            folded = unicodedata.normalize("NFC", _OPTIONAL.sub(self._mark_or_nothing, folded))
        folded = "".join(map(self._nearest, folded))
        if _MIXED_SCRIPTS.search(folded):
            folded = self._in_one_script(folded)
        return unicodedata.normalize("NFC", folded).strip(" ") or form

    def _mark_or_nothing(self, mark: regex.Match) -> str:
        return mark[0] if mark[0] in self.alphabet else ""

    def _find_nearest(self, character: str) -> str:
        if character in self.alphabet:
            return character
        if kind := _kind_of(character):
            return next((own for own in self.alphabet if own in kind), kind[0])
        if character == "…":
            return "..."
        if _NEVER_CONFUSED.match(character):
            return self._same_but_for_width(character)
        # A capital that the treebank happens to lack follows its small letter.
        if character.lower() != character and len(small := character.lower()) == 1:
            nearest = self._nearest(small)
            return character if nearest == small else nearest.upper()
        return self._lookalike(character, script_of(character)) or self._same_but_for_width(character)

    def _same_but_for_width(self, character: str) -> str:
        def narrow(own: str) -> str:
            is_width = unicodedata.decomposition(own).startswith(("<wide>", "<narrow>"))
            return unicodedata.normalize("NFKC", own) if is_width else own

        return next((own for own in self.alphabet if narrow(own) == narrow(character)), character)

    def _lookalike(self, letter: str, script: str) -> str | None:
        candidates = (own for own in self.alphabet if script_of(own) == script and own.isupper() == letter.isupper())
        return next((own for own in candidates if own.isalpha() and skeleton(own) == skeleton(letter)), None)

    def _in_one_script(self, form: str) -> str:
        """The form in the script that the treebank uses most, of those that can spell all of it."""
        scripts = {script_of(letter) for letter in form if letter.isalpha()}
        for script in dict.fromkeys(own for own in map(script_of, self.alphabet) if own in scripts):
            letters = [
                own if not own.isalpha() or script_of(own) == script else self._lookalike(own, script) for own in form
            ]
            if None not in letters:
                return "".join(map(str, letters))
        return form


def _kind_of(character: str) -> str | None:
    return next((kind for kind in KINDS if character in kind), None)


def _plain(form: str) -> str:
    """The form in NFC, without what only ever decides how text looks."""
    return form if form.isascii() else unicodedata.normalize("NFC", "".join(map(_unshaped, form)))


@lru_cache(maxsize=2**14)
def _unshaped(character: str) -> str:
    if _INVISIBLE.match(character):
        return ""
    decomposition = unicodedata.decomposition(character)
    is_ligature = decomposition.startswith("<compat>") and "LIGATURE" in unicodedata.name(character)
    if is_ligature or decomposition.startswith(_SHAPE_ONLY) or unicodedata.category(character) == "Zs":
        return unicodedata.normalize("NFKC", character)
    return character
