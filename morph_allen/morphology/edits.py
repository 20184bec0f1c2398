"""A lemma as edit actions on its form."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from morph_allen.morphology.casing import CASINGS, Casing

Steps = list[list[int]]

LONGEST_CUT = 15
_MOST_ENDINGS = 400
# Rarer endings are learned better letter by letter.
_LEAST_USES = 10


class Ending(NamedTuple):
    """Copies the rest of the form but for its last `cut` characters, adds `text`, and stops."""

    cut: int
    text: str
    casing: int


class _Match(NamedTuple):
    """A stretch that form and lemma share."""

    start: int
    lemma_start: int
    length: int


class EditAlphabet:
    """Numbers the actions: a stop for each casing, the endings, an insertion a character, then two moves a position.

    `first_move + 2 * j` copies the form up to position j, and the next number skips to it. A stop drops the
    rest of the form, and says how the copied letters are cased. Most lemmas take one action, an ending.
    """

    def __init__(self, characters: Sequence[str], casing: Casing, endings: Sequence[Sequence] = ()) -> None:
        self.endings = {Ending(*ending): symbol for symbol, ending in enumerate(endings, len(CASINGS))}
        self.ends = len(CASINGS) + len(endings)
        self.first_move = self.size = self.ends + len(characters)
        self._characters = characters
        self._insertions = {character: index for index, character in enumerate(characters, self.ends)}
        # For each last symbol: where the slice that it copies stops, its text and its casing.
        self._stops = [(0, "", case) for case in CASINGS] + [(-cut or None, *rest) for cut, *rest in self.endings]
        self._casing = casing
        self.encode = lru_cache(maxsize=2**18)(self._encode)

    def _encode(self, form: str, lemma: str) -> list[int]:
        """Spells out edits only until an ending can finish the lemma."""
        casing, matches = _aligned(form, lemma, self._casing)
        actions = []
        read = written = 0
        for match in matches:
            actions += [self._insertions[character] for character in lemma[written : match.lemma_start]]
            if match.start > read:
                actions.append(self.first_move + 2 * match.start + 1)
            if ending := self.endings.get(_ending_after(match, form, lemma, casing)):
                return [*actions, ending]
            read, written = match.start + match.length, match.lemma_start + match.length
            actions.append(self.first_move + 2 * read)
        return [*actions, *(self._insertions[character] for character in lemma[written:]), casing]

    def decode(self, forms: list[str], steps: Steps) -> list[str]:
        cuts, texts, casings = zip(*map(self._stops.__getitem__, steps[-1]), strict=True) if forms else [()] * 3
        sources = self._casing.apply_each(casings, forms)
        if len(steps) == 1:
            return [source[:cut] + text for source, cut, text in zip(sources, cuts, texts, strict=True)]
        lemmas, first_move, ends, characters = [], self.first_move, self.ends, self._characters
        for source, cut, text, actions in zip(sources, cuts, texts, zip(*steps[:-1], strict=True), strict=True):
            lemma, read = "", 0
            for action in actions:
                if (move := action - first_move) < 0:
                    lemma += characters[action - ends]
                    continue
                if not move % 2:
                    lemma += source[read : move // 2]
                read = move // 2
            lemmas.append(lemma + source[read:cut] + text)
        return lemmas


def common_endings(pairs: Iterable[tuple[str, str]], casing: Casing) -> list[Ending]:
    """The endings that finish the lemmas of most forms, commonest first."""
    options = []
    for form, lemma in pairs:
        case, matches = _aligned(form, lemma, casing)
        endings = (_ending_after(match, form, lemma, case) for match in matches)
        options.append([ending for ending in endings if ending.cut <= LONGEST_CUT])
    possible = Counter(ending for own in options for ending in own)
    # A word uses the longest of its endings that others share.
    used = Counter(next((e for e in own if possible[e] >= _LEAST_USES), None) for own in options)
    return [ending for ending, count in used.most_common(_MOST_ENDINGS) if ending and count >= _LEAST_USES]


def _ending_after(match: _Match, form: str, lemma: str, casing: int) -> Ending:
    return Ending(len(form) - match.start - match.length, lemma[match.lemma_start + match.length :], casing)


def _aligned(form: str, lemma: str, casing: Casing) -> tuple[int, list[_Match]]:
    """The casing of the form that shares most with the lemma, and what they share."""
    sources = {casing.apply(case, form): case for case in reversed(CASINGS)}
    options = [(case, _matches(source, lemma)) for source, case in sources.items()]
    return min(options, key=lambda option: (-sum(match.length for match in option[1]), len(option[1]), option[0]))


def _matches(source: str, lemma: str) -> list[_Match]:
    if source.startswith(lemma):
        return [_Match(0, 0, len(lemma))]
    from difflib import SequenceMatcher  # Only training needs it.

    return [_Match(*block) for block in SequenceMatcher(None, source, lemma, False).get_matching_blocks()[:-1]]
