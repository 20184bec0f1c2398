"""A form as the network and the lexicon see it."""

import unicodedata
from collections.abc import Iterable

LONGEST_FORM = 64


def normalised(forms: Iterable[str]) -> list[str]:
    forms = list(forms)
    if " " not in (text := "\n".join(forms)) and unicodedata.is_normalized("NFC", text):
        return forms
    return [unicodedata.normalize("NFC", form.strip(" ") or form) for form in forms]


def clipped(forms: list[str]) -> list[str]:
    """Keeps both ends of a very long form, so that the network's work for a word is bounded."""
    if max(map(len, forms), default=0) <= LONGEST_FORM:
        return forms
    half = LONGEST_FORM // 2
    return [form if len(form) <= LONGEST_FORM else form[:half] + form[-half:] for form in forms]
