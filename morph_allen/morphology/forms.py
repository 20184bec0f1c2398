"""A form as the network and the lexicon see it."""

import re
import unicodedata
from collections.abc import Iterable

import regex

LONGEST_FORM = 64

# A web or mail address, as far as it reaches in running text: without the punctuation after it, but with its own
# brackets. A script without spaces ends it too. Every repeat is bounded or possessive, so matching takes linear time.
_INSIDE = r"""[^\s\x1c-\x1f()<>\[\]"“”«»\p{ea=W}\p{ea=F}\p{lb=SA}]"""
_REST = rf"""(?:{_INSIDE}|\({_INSIDE}{{0,200}}+\)){{1,2000}}(?<![.,;:!?'’…])"""
_NAME = r"[a-zA-Z0-9][a-zA-Z0-9-]{0,62}+"
_ENDS_HERE = r"(?![\p{GCB=Extend}\p{GCB=SpacingMark}\p{GCB=ZWJ}])"
ADDRESS = regex.compile(
    rf"(?:(?i:[a-z]{{2,10}}+://|www\.){_REST}"
    r"|(?:mailto:)?[[\w--[\p{ea=W}\p{lb=SA}]]][[\w.+\-]--[\p{ea=W}\p{lb=SA}]]{0,63}+"
    rf"@{_NAME}(?:\.{_NAME}){{1,8}}+"
    rf"|(?:{_NAME}\.){{1,8}}(?:(?:com|org|net|edu|gov|info)(?![a-zA-Z0-9])(?:/{_REST})?|[a-z]{{2}}/{_REST})){_ENDS_HERE}",
    regex.V1,
)
_SIGN_OF_ADDRESS = re.compile(r"://|@|\.(?:com|org|net|edu|gov|info|[a-z]{2}/|(?<=[wW]{3}\.))")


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


def may_hold_address(text: str) -> bool:
    return _SIGN_OF_ADDRESS.search(text) is not None


def addresses_in(forms: list[str]) -> list[int]:
    """The positions of web and mail addresses."""
    if not may_hold_address(" ".join(forms)):
        return []
    return [position for position, form in enumerate(forms) if "." in form and ADDRESS.match(form)]


def is_learnable(form: str, lemma: str) -> bool:
    """Whether the pair is short enough for a lemma decoder to train on."""
    return len(form) <= LONGEST_FORM and len(lemma) <= 2 * LONGEST_FORM
