"""A word with its analysis, as the Python API returns it."""

from typing import Any, NamedTuple


class Word(NamedTuple):
    """`features` is empty for `_`, and `feats` is the same as the text of a FEATS column.

    `upos` and `xpos` are `None` unless the treebank has that column. `confidence` is the probability that lemma
    and bundle are both right. `alternatives` holds the next best analyses, when more than one was asked for.
    """

    form: str
    lemma: str
    features: tuple[str, ...]
    upos: str | None
    xpos: str | None
    feats: str
    confidence: float
    alternatives: tuple["Word", ...] = ()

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
