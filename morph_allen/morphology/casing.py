"""Changes of case that keep a word's length, and the repair of sentences set in capitals."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

LOWER, TITLE, AS_WRITTEN = CASINGS = range(3)


class Casing:
    """With `dotted_i`, I pairs with ı and İ with i, as in Turkish."""

    def __init__(self, dotted_i: bool) -> None:
        self._small_i = "ı" if dotted_i else "i"
        self._capital_i = "İ" if dotted_i else "I"

    def lower(self, text: str) -> str:
        return text.replace("İ", "i").replace("I", self._small_i).lower()

    def lower_all(self, forms: list[str]) -> list[str]:
        return self.lower("\t".join(forms)).split("\t")

    def apply_each(self, casings: Sequence[int], forms: list[str]) -> list[str]:
        lowered = zip(casings, forms, self.lower_all(forms), strict=False)
        return [lower if casing == LOWER else self.apply(casing, form) for casing, form, lower in lowered]

    def apply(self, casing: int, form: str) -> str:
        if casing == AS_WRITTEN or (casing == LOWER and form.islower()):
            return form
        lowered = self.lower(form)
        if casing == LOWER:
            return lowered
        initial = form[:1].replace("i", self._capital_i).upper()
        return initial + lowered[1:] if len(initial) == 1 else lowered


def has_dotted_i(forms: Iterable[str]) -> bool:
    """Whether ı is an everyday letter, rather than one in a few foreign names."""
    text = "".join(forms)
    return 20 * (text.count("ı") + text.count("İ")) > text.count("i")


class Recaser:
    """Gives the words of a sentence in capitals or title case the case that they usually have."""

    def __init__(self, casing: Casing, form_counts: Callable[[], Mapping[str, int]]) -> None:
        self._casing = casing
        self._form_counts = form_counts

    def __call__(self, forms: list[str]) -> list[str]:
        for form in forms:
            if form[0].islower():
                return forms
        cased = [position for position, form in enumerate(forms) if form[0].isupper()]
        if len(cased) < 2:
            return forms
        usual = [self._usual.get(_caseless(form)) for form in forms]
        # A run of names, or of abbreviations, is not a heading.
        known_as_lower = any((usual[position] or "").islower() for position in cased[1:])
        if not known_as_lower and not (len(cased) > 2 and "".join(forms).isupper()):
            return forms
        recased = [known or self._casing.lower(form) for form, known in zip(forms, usual, strict=True)]
        if recased[cased[0]].islower():
            recased[cased[0]] = self._casing.apply(TITLE, recased[cased[0]])
        return recased

    @cached_property
    def _usual(self) -> dict[str, str]:
        # Lower case gets a head start, because any word may be capitalised at the start of a sentence.
        counts = self._form_counts()
        return {_caseless(f): f for f in sorted(counts, key=lambda f: counts[f] * (4 if f.islower() else 1))}


def _caseless(form: str) -> str:
    return form.replace("İ", "I").upper()
