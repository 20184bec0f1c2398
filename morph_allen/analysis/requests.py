"""The JSON that `allennlp predict` and the server take and give."""

import json
from typing import Any, NamedTuple

from morph_allen.analysis.analyzer import Analyzer, check_top
from morph_allen.analysis.annotation import annotate
from morph_allen.analysis.word import Word
from morph_allen.corpus import limits
from morph_allen.corpus.sentence import Sentence
from morph_allen.errors import InputError


class Request(NamedTuple):
    """`{"sentence": "raw text"}` or `{"tokens": [...]}`, with an optional `"top"`. An `"id"` is handed back."""

    text: str | None
    tokens: list[str]
    top: int
    carried: dict[str, Any]

    @classmethod
    def of(cls, inputs: Any) -> "Request":
        if not isinstance(inputs, dict) or ("sentence" in inputs) == ("tokens" in inputs):
            raise InputError('expected an object with either "sentence" or "tokens".')
        text, tokens, top = inputs.get("sentence", ""), inputs.get("tokens", []), inputs.get("top", 1)
        if not isinstance(text, str) or not isinstance(tokens, list):
            raise InputError('"sentence" must be a string, and "tokens" a list of strings.')
        check_top(top)
        limits.check_text(text)
        limits.check_forms(tokens)
        carried = {"id": inputs["id"]} if "id" in inputs else {}
        try:
            json.dumps(carried, ensure_ascii=False, allow_nan=False).encode()
        except (ValueError, TypeError, RecursionError):
            raise InputError('"id" must be plain JSON.') from None
        return cls(text if "sentence" in inputs else None, tokens, top, carried)

    def answer(self, words: list[Word]) -> dict[str, Any]:
        return self.carried | sentence_json(words)

    def sentences(self, analyzer: Analyzer) -> list[Sentence]:
        return [Sentence.of_forms(self.tokens)] if self.text is None else list(analyzer.sentences_in(self.text))


def answer(analyzer: Analyzer, requests: list[Request]) -> list[dict[str, Any]]:
    """One `{"words": [...]}` for each request. Text that holds several sentences gives the words of them all."""
    answers: list[list[Word]] = [[] for _ in requests]
    for top in {request.top for request in requests}:
        asked = [(at, own) for at, r in enumerate(requests) if r.top == top for own in r.sentences(analyzer)]
        for (at, _), words in zip(asked, annotate(analyzer, [own for _, own in asked], top=top), strict=True):
            answers[at] += words
    return list(map(Request.answer, requests, answers))


def sentence_json(words: list[Word]) -> dict[str, Any]:
    return {"words": [word.to_json() for word in words]}
