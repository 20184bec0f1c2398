"""A lemma as edit actions on its form."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from morph_allen.morphology.casing import CASINGS, Casing


class EditAlphabet:
    """Numbers the actions: a stop for each casing, an insertion for each character, then two moves a position.

    `first_move + 2 * j` copies the form up to position j, and the next number skips to it. The stop drops the
    rest of the form, and says how the copied letters are cased. Most lemmas take two actions: copy, stop.
    """

    ends = len(CASINGS)

    def __init__(self, characters: Sequence[str], casing: Casing) -> None:
        self._characters = characters
        self._insertions = {character: self.ends + index for index, character in enumerate(characters)}
        self._casing = casing
        self.first_move = self.size = self.ends + len(characters)
        self.encode = lru_cache(maxsize=2**18)(self._encode)

    def _encode(self, form: str, lemma: str) -> list[int]:
        sources = {self._casing.apply(casing, form): casing for casing in reversed(CASINGS)}
        scripts = [[*self._edits(source, lemma), casing] for source, casing in sources.items()]
        return min(scripts, key=lambda script: (sum(a < self.first_move for a in script), len(script), script[-1]))

    def _edits(self, source: str, lemma: str) -> list[int]:
        actions = []
        read = written = 0
        for start, lemma_start, length in SequenceMatcher(None, source, lemma, autojunk=False).get_matching_blocks():
            actions += [self._insertions[character] for character in lemma[written:lemma_start]]
            if length and start > read:
                actions.append(self.first_move + 2 * start + 1)
            read, written = start + length, lemma_start + length
            if length:
                actions.append(self.first_move + 2 * read)
        return actions

    def decode(self, form: str, symbols: Sequence[int]) -> str:
        source = self._casing.apply(symbols[-1], form)
        lemma, read = "", 0
        for action in symbols[:-1]:
            if action < self.first_move:
                lemma += self._characters[action - self.ends]
                continue
            position, skips = divmod(action - self.first_move, 2)
            if not skips:
                lemma += source[read:position]
            read = position
        return lemma
