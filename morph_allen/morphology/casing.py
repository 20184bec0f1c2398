"""Changes of case. All but `upper` keep a word's length."""

from collections.abc import Iterable, Sequence

LOWER, TITLE, AS_WRITTEN = CASINGS = range(3)


class Casing:
    """With `dotted_i`, I pairs with ı and İ with i, as in Turkish."""

    def __init__(self, dotted_i: bool) -> None:
        self._small_i = "ı" if dotted_i else "i"
        self._capital_i = "İ" if dotted_i else "I"

    def lower(self, text: str) -> str:
        return text.replace("İ", "i").replace("I", self._small_i).lower()

    def upper(self, text: str) -> str:
        return text.replace("i", self._capital_i).upper()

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
