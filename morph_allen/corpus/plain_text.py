"""Tells plain text from formats whose markup would be analysed as words."""

import re

MARKUP_TITLES = {"conllu": "CoNLL-U", "xml": "XML"}
_SIGNS_OF_FORMATS = {
    "conllu": re.compile(r"\s*(?:#.*\s+)*1(?:-[0-9]+)?(?:\t[^\t\n]+){9}\t*$", re.MULTILINE),
    "xml": re.compile(
        r"\s*(?:<\?xml\s|<!DOCTYPE\s|<TEI\b|<([A-Za-z][\w:.-]*)(?:\s[^<>]*)?>(?:\s*<[A-Za-z]|[^\0]*</\1>))"
    ),
}


def markup_in(text: str) -> str | None:
    """The format that a text's start shows, unless it is plain."""
    return next((name for name, sign in _SIGNS_OF_FORMATS.items() if sign.match(text)), None)
