"""The JSON that `allennlp predict` and the server take and give."""

from typing import Any, NamedTuple

from morph_allen.analysis.analyzer import MOST_ANALYSES, Analyzer
from morph_allen.analysis.word import Word
from morph_allen.corpus import limits
from morph_allen.errors import InputError


class Request(NamedTuple):
    """`{"sentence": "raw text"}` or `{"tokens": [...]}`, with an optional `"top"`."""

    text: str | None
    tokens: list[str]
    top: int

    @classmethod
    def of(cls, inputs: Any) -> "Request":
        if not isinstance(inputs, dict) or ("sentence" in inputs) == ("tokens" in inputs):
            raise InputError('expected an object with either "sentence" or "tokens".')
        text, tokens, top = inputs.get("sentence", ""), inputs.get("tokens", []), inputs.get("top", 1)
        if not isinstance(text, str) or not isinstance(tokens, list):
            raise InputError('"sentence" must be a string, and "tokens" a list of strings.')
        if type(top) is not int or not 1 <= top <= MOST_ANALYSES:
            raise InputError(f'"top" must be a whole number from 1 to {MOST_ANALYSES}.')
        limits.check_forms(text.split() or tokens)
        return cls(text if "sentence" in inputs else None, tokens, top)

    def sentences(self, analyzer: Analyzer) -> list[list[str]]:
        return [self.tokens] if self.text is None else [found.forms for found in analyzer.splitter.split(self.text)]


def answer(analyzer: Analyzer, requests: list[Request]) -> list[dict[str, Any]]:
    """One `{"words": [...]}` for each request. Text that holds several sentences gives the words of them all."""
    answers: list[list[Word]] = [[] for _ in requests]
    for top in {request.top for request in requests}:
        asked = [(at, forms) for at, r in enumerate(requests) if r.top == top for forms in r.sentences(analyzer)]
        for (at, _), words in zip(asked, analyzer.analyze_many((forms for _, forms in asked), top), strict=True):
            answers[at] += words
    return list(map(sentence_json, answers))


def sentence_json(words: list[Word]) -> dict[str, Any]:
    return {"words": [word.to_json() for word in words]}
