"""The JSON that `allennlp predict` and the server take and give."""

import json
from typing import Any, NamedTuple

from morph_allen.analysis.analyzer import Analyzer, check_top
from morph_allen.analysis.annotation import annotate
from morph_allen.analysis.word import Word
from morph_allen.corpus import limits
from morph_allen.corpus.sentence import Sentence
from morph_allen.errors import InputError
from morph_allen.files.reading import Block
from morph_allen.splitting.sentences import sentences_of_each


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


def sentences_of_requests(analyzer: Analyzer, requests: list[Request]) -> list[list[Sentence]]:
    """Each request's sentences. The texts are split together."""
    texts = [Block("text", 1, 0, request.text) for request in requests if request.text is not None]
    split = iter(sentences_of_each(texts, ["text"] * len(texts), analyzer.splitter) if texts else [])
    return [[Sentence.of_forms(request.tokens)] if request.text is None else next(split) for request in requests]


def answer(analyzer: Analyzer, requests: list[Request], sentences: list[list[Sentence]]) -> list[dict[str, Any]]:
    """One `{"words": [...]}` for each request. Text that holds several sentences gives the words of them all."""
    answers: list[list[Word]] = [[] for _ in requests]
    for top in {request.top for request in requests}:
        asked = [(at, own) for at, request in enumerate(requests) if request.top == top for own in sentences[at]]
        for (at, _), words in zip(asked, annotate(analyzer, [own for _, own in asked], top=top), strict=True):
            answers[at] += words
    return list(map(Request.answer, requests, answers))


def sentence_json(words: list[Word]) -> dict[str, Any]:
    return {"words": [word.to_json() for word in words]}
