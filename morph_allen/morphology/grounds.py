"""Which lemmas the treebank gives grounds for. One word's fact, such as "best" and "good", is no rule."""

import re
import unicodedata
from collections import Counter
from enum import Enum, auto
from functools import cached_property, lru_cache
from itertools import islice, starmap

from rapidfuzz.distance import LCSseq

from morph_allen.morphology.forms import addresses_in
from morph_allen.morphology.lexicon import Lexicon
from morph_allen.morphology.lookalikes import script_of

# Unseen words are like rare ones, so the rules are read off the rarest.
_SAMPLED_FORMS = 3000
_DIGIT = re.compile(r"\d")
_LEAST_EXAMPLES = 5
_LEAST_SHARE_OF_SCRIPT = 0.01


class _Change(Enum):
    KEEPS_STEM = auto()
    CHANGES_START = auto()
    CHANGES_SECOND_LETTER = auto()
    REPLACES_STEM = auto()


# The share of rare words that must show a change for it to be a rule.
_LEAST_SHARES = {_Change.CHANGES_START: 0.01, _Change.CHANGES_SECOND_LETTER: 0.01, _Change.REPLACES_STEM: 0.03}


class Grounds:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._is_familiar = lru_cache(maxsize=2**12)(lambda character: _script(character) in self._scripts)

    def own_lemmas(self, forms: list[str]) -> list[int]:
        """The positions of addresses, and of words in a script that almost no training form used."""
        strange = {character for character in {form[0] for form in forms} if not self._is_familiar(character)}
        foreign = [
            position
            for position, form in enumerate(forms if strange else ())
            if form[0] in strange and not any(map(self._is_familiar, filter(str.isalnum, form)))
        ]
        return foreign + addresses_in(forms)

    def allow(self, form: str, lemma: str) -> bool:
        if form.startswith(lemma) and form.isalpha():  # Most do.
            return True
        if not form.isalpha() and not _keeps_digits(form, lemma) and not self._rewrites_numbers:
            return False
        if len(lemma) <= len(form) and lemma[:3].lower() == form[:3].lower():
            return True
        change = _change(form, lemma)
        if change is _Change.CHANGES_SECOND_LETTER and lemma in self._lexicon.known_lemmas:  # "sang" and "sing"
            return True
        return change is _Change.KEEPS_STEM or lemma in self._lexicon.all_lemmas(form) or change in self._usual_changes

    @cached_property
    def _usual_changes(self) -> set[_Change]:
        rarest = self._lexicon.lemma_counts(islice(reversed(self._lexicon.forms()), _SAMPLED_FORMS))
        counts = Counter(starmap(_change, {(form, lemma) for form, lemma, count in rarest if count <= 2}))
        return {
            own for own, share in _LEAST_SHARES.items() if counts[own] >= max(_LEAST_EXAMPLES, share * counts.total())
        }

    @cached_property
    def _rewrites_numbers(self) -> bool:
        numbers = self._lexicon.lemma_counts(filter(_DIGIT.search, self._lexicon.forms()))
        kept = [_keeps_digits(form, lemma) for form, lemma, _ in numbers]
        return 2 * sum(kept) < len(kept)

    @cached_property
    def _scripts(self) -> set[str]:
        initials = Counter(form[0] for form in self._lexicon.forms())
        counts: Counter[str] = Counter()
        for character, count in initials.items():
            counts[_script(character)] += count
        rare = _LEAST_SHARE_OF_SCRIPT * initials.total()
        return {script for script, count in counts.items() if count >= rare or script == "DIGIT"}


def _script(character: str) -> str:
    """A mark or a symbol is a script by itself."""
    return script_of(character) if character.isalnum() else character


def _digits(text: str) -> list[int]:
    return list(map(int, _DIGIT.findall(text)))


def _keeps_digits(form: str, lemma: str) -> bool:
    own = _digits(form)
    return not own or _digits(lemma)[: len(own)] == own


def _change(form: str, lemma: str) -> _Change:
    """Letters are compared without their case and their accents, and Korean syllables by their parts."""
    if form.startswith(lemma):
        return _Change.KEEPS_STEM
    form, lemma = (unicodedata.normalize("NFD", text.replace("ı", "i").lower()) for text in (form, lemma))
    if 2 * LCSseq.similarity(form, lemma) < min(len(form), len(lemma)):
        return _Change.REPLACES_STEM
    if form[0] != lemma[0]:
        return _Change.CHANGES_START
    return _Change.KEEPS_STEM if lemma[:2] in form[:2] or len(form) < 4 else _Change.CHANGES_SECOND_LETTER
