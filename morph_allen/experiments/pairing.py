"""Ranks treebanks as donors by word overlap (Üstün et al. 2019, section 4.2)."""

from typing import NamedTuple

from morph_allen.corpus.word_table import read_treebank
from morph_allen.errors import InputError
from morph_allen.files.paths import PathLike
from morph_allen.morphology.forms import normalised


class Overlap(NamedTuple):
    """`share` is the part of the target's distinct words that the candidate has too."""

    path: str
    words: int
    share: float


def rank_donors(target: PathLike, candidates: list[str]) -> list[Overlap]:
    """Best first. A candidate with no word in common is left out."""
    own = _words(target)
    shared = {path: len(own & _words(path)) for path in candidates}
    return sorted((Overlap(path, n, n / len(own)) for path, n in shared.items() if n), key=lambda found: -found.words)


def _words(path: PathLike) -> set[str]:
    """The distinct forms in lower case, without numerals and punctuation."""
    forms = {form for sentence in read_treebank(path) for form in sentence.forms}
    if not forms:
        raise InputError(f"{path}:1: the file has no sentences.")
    return {f.lower() for f in normalised(forms) if any(map(str.isalpha, f)) and not any(map(str.isdigit, f))}
