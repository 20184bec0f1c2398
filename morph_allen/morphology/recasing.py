"""Sentences whose case says nothing: all in capitals, all in small letters, or with every word capitalised."""

import re
import unicodedata
from collections import defaultdict
from functools import cached_property, lru_cache

from morph_allen.morphology.casing import TITLE, Casing
from morph_allen.morphology.lexicon import Lexicon
from morph_allen.morphology.schemes import Bundle

_LONGEST_ACRONYM = 5
_NAME_PART = re.compile(r"[^-. ]+")


class Recaser:
    """Goes by the case that words, and words with each bundle, have in the treebank."""

    def __init__(self, casing: Casing, lexicon: Lexicon) -> None:
        self._casing, self._lexicon = casing, lexicon
        self.for_bundle = lru_cache(maxsize=2**14)(self._for_bundle)

    def is_in_capitals(self, forms: list[str]) -> bool:
        """Whether the sentence is a heading or a shout. A run of names, or of abbreviations, is not."""
        for form in forms:
            if form[0].islower():
                return False
        if not (cased := _cased_words(forms)):
            return False
        is_common = [self._usual(form).islower() for form in cased]
        if "".join(cased).isupper():
            return 2 * sum(is_common) > len(cased) or max(map(len, cased)) > _LONGEST_ACRONYM
        return len(cased) > 1 and (sum(is_common) > 1 or (is_common[0] and len(cased) == 2))

    def is_in_small_letters(self, forms: list[str]) -> bool:
        return "".join(forms).islower() and bool(_cased_words(forms))

    def lowered(self, forms: list[str]) -> list[str]:
        return self._casing.lower_all(list(map(self._usual, forms)))

    def usual(self, forms: list[str]) -> list[str]:
        """A guess at the sentence as it would usually be written, for a network that has only seen such."""
        recased = [own if own in self._lexicon else self._casing.lower(own) for own in map(self._usual, forms)]
        first = next(position for position, form in enumerate(forms) if form[0].isupper())
        if recased[first].islower():
            recased[first] = self._casing.apply(TITLE, recased[first])
        return recased

    def _for_bundle(self, form: str, bundle: Bundle) -> str:
        """The form in the case that it would have with this bundle, which is the case that its lemma starts from."""
        usual = self._usual(form)
        spellings = self._spellings(self._casing.lower(usual))
        if seen := [own for own in (form, *spellings) if self._lexicon.lemmas(own, bundle)]:
            return seen[0]
        if bundle not in self._bundles_of_names:
            return self._casing.lower(usual)
        if names := [own for own in spellings if not own.islower()]:
            return names[0]
        is_acronym = form.isupper() and len(form) < _LONGEST_ACRONYM - 1
        return form if is_acronym else _NAME_PART.sub(lambda part: self._casing.apply(TITLE, part[0]), form)

    def _usual(self, form: str) -> str:
        """The treebank's commonest spelling of the word, or else the form itself."""
        if spellings := self._spellings(self._casing.lower(form)):
            return spellings[0]
        lower = self._by_capitals.get(form) if form.isupper() else None
        return self._spellings(lower)[0] if lower else form

    def _spellings(self, lower: str) -> list[str]:
        """The treebank's ways of writing a word, the commonest first."""
        found = [lower] * (lower in self._lexicon) + self._with_capitals.get(lower, [])
        # Small letters get a head start, because any word may be capitalised at the start of a sentence.
        return sorted(found, key=lambda form: -self._lexicon.count(form) * (4 if form.islower() else 1))

    @cached_property
    def _lowered(self) -> list[str]:
        return self._casing.lower_all(list(self._lexicon.forms()))

    @cached_property
    def _with_capitals(self) -> dict[str, list[str]]:
        spellings = defaultdict(list)
        for form, lower in zip(self._lexicon.forms(), self._lowered, strict=False):
            if form != lower:
                spellings[lower].append(form)
        return spellings

    @cached_property
    def _by_capitals(self) -> dict[str, str]:
        """Capitals may lose what small letters show: STRASSE, the accents of Greek, the dot of a Turkish i."""
        # The commonest word comes last, and so wins.
        words = [word for word in reversed(self._lowered) if word]
        bare = unicodedata.normalize("NFD", capitals := "\t".join(words).upper())
        for mark in filter(unicodedata.combining, set(bare)):
            bare = bare.replace(mark, "")
        return dict(zip(f"{bare}\t{capitals}".split("\t"), words * 2, strict=False))

    @cached_property
    def _bundles_of_names(self) -> set[Bundle]:
        """Those whose lemmas mostly start with a capital."""
        return self._lexicon.bundles_whose_lemmas(lambda lemma: lemma[:1].isupper() - lemma[:1].islower())


def _cased_words(forms: list[str]) -> list[str]:
    """The words that start with a letter that has case, unless they are a few foreign ones in a script without."""
    cased = [form for form in forms if form[0].isupper() or form[0].islower()]
    return cased if 2 * len(cased) > sum(form[0].isalpha() for form in forms) else []
