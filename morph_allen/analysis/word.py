"""A word with its analysis, as the Python API returns it."""

from typing import Any, NamedTuple


class Word(NamedTuple):
    """`features` is empty for `_`, and `feats` is the same as the text of a FEATS column.

    `upos` and `xpos` are `None` unless the treebank has that column. `confidence` is the probability that lemma
    and bundle are both right. `alternatives` holds the next best analyses, when more than one was asked for.
    In a word from raw text, `start` and `end` are the characters of its token.
    """

    form: str
    lemma: str
    features: tuple[str, ...]
    upos: str | None
    xpos: str | None
    feats: str
    confidence: float
    alternatives: tuple["Word", ...] = ()
    start: int | None = None
    end: int | None = None

    def at(self, form: str, offsets: tuple[int, int] | None) -> "Word":
        """The same analysis, for the word as it stands in a text."""
        start, end = offsets or (None, None)
        alternatives = tuple(other.at(form, offsets) for other in self.alternatives)
        return Word(
            form, self.lemma, self.features, self.upos, self.xpos, self.feats, self.confidence, alternatives, start, end
        )

    def to_json(self) -> dict[str, Any]:
        described: dict[str, Any] = {"form": self.form, "lemma": self.lemma, "features": list(self.features)}
        if self.upos:
            described["upos"] = self.upos
        if self.xpos:
            described["xpos"] = self.xpos
        described["confidence"] = round(self.confidence, 4)
        if self.alternatives:
            described["alternatives"] = [word.to_json() for word in self.alternatives]
        return described
