"""A form as the network and the lexicon see it."""

import re
import unicodedata
from collections.abc import Iterable

LONGEST_FORM = 64

_ADDRESS = re.compile(r"[a-z]+://|www\.|[\w.+-]+@[\w-]+\.\w")


def normalised(forms: Iterable[str]) -> list[str]:
    forms = list(forms)
    if " " in (text := "\n".join(forms)):
        forms = [form.strip(" ") or form for form in forms]
    return forms if unicodedata.is_normalized("NFC", text) else [unicodedata.normalize("NFC", form) for form in forms]


def clipped(forms: list[str]) -> list[str]:
    """Keeps both ends of a very long form, so that the network's work for a word is bounded."""
    if max(map(len, forms), default=0) <= LONGEST_FORM:
        return forms
    half = LONGEST_FORM // 2
    return [form if len(form) <= LONGEST_FORM else form[:half] + form[-half:] for form in forms]


def addresses_in(forms: list[str]) -> list[int]:
    """The positions of web and mail addresses."""
    if not any(map("".join(forms).__contains__, ("://", "www.", "@"))):
        return []
    return [position for position, match in enumerate(map(_ADDRESS.match, forms)) if match]


def is_learnable(form: str, lemma: str) -> bool:
    """Whether the pair is short enough for a lemma decoder to train on."""
    return len(form) <= LONGEST_FORM and len(lemma) <= 2 * LONGEST_FORM
