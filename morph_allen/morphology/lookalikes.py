"""Letters that look alike, from Unicode's own list of confusable characters."""

import unicodedata
from functools import lru_cache


def skeleton(letter: str) -> str:
    """What look-alikes have in common, such as ş and ș, or Latin a and Cyrillic а."""
    return "".join(map(_prototype, unicodedata.normalize("NFD", letter)))


def script_of(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]


@lru_cache(maxsize=2**12)
def _prototype(character: str) -> str:
    # The list has each prototype with all its variants, and each variant with its prototype alone.
    if len(found := _confused_with(character)) != 1:
        return character
    return found[0] if len(_confused_with(found[0])) > 1 else min(character, found[0])


def _confused_with(text: str) -> list[str]:
    from confusable_homoglyphs.confusables import confusables_data  # Clean text never waits for it.

    # It sets right-to-left letters between direction marks.
    found = confusables_data.get(f"\u200e{text}\u200e") or confusables_data.get(text, [])
    return [own["c"].strip("\u200e") for own in found]
