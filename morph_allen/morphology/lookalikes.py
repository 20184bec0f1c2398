"""Letters that look alike, from Unicode's own list of confusable characters."""

import unicodedata
from functools import cache


def skeleton(letter: str) -> str:
    """What look-alikes have in common, such as ş and ș, or Latin a and Cyrillic а."""
    return "".join(_prototypes().get(part, part) for part in unicodedata.normalize("NFD", letter))


def script_of(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]


@cache
def _prototypes() -> dict[str, str]:
    from confusable_homoglyphs.confusables import confusables_data  # Clean text never waits for it.

    # The list has each prototype with all its variants, and each variant with its prototype alone.
    # It sets right-to-left letters between direction marks.
    lists = {
        key.strip("\u200e"): [own["c"].strip("\u200e") for own in found] for key, found in confusables_data.items()
    }
    return {
        letter: found[0] if len(lists.get(found[0], ())) > 1 else min(letter, found[0])
        for letter, found in lists.items()
        if len(found) == 1
    }
