"""From the bodies of requests to responses. A bad request is refused by itself, whatever came with it."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

from fastapi import HTTPException, Response
from fastapi.responses import JSONResponse

from morph_allen.analysis.analyzer import Analyzer
from morph_allen.analysis.requests import Request, answer, sentences_of_requests
from morph_allen.corpus import limits
from morph_allen.errors import InputError

Result = TypeVar("Result")


def one_by_one(work: Callable[[Any], dict[str, Any]], bodies: list[bytes]) -> list[Response | HTTPException]:
    return [_attempt(lambda asked: JSONResponse(work(asked)), body) for body in bodies]


def analysed_together(analyzer: Analyzer, bodies: list[bytes]) -> list[Response | HTTPException]:
    attempts = dict(enumerate(_attempt(Request.of, body) for body in bodies))
    outcomes: dict[int, Response | HTTPException] = {}
    requests = {}
    for place, own in attempts.items():
        if isinstance(own, HTTPException):
            outcomes[place] = own
        elif refusal := _too_much_work(own, len((own.text or "").split())):
            outcomes[place] = refusal
        else:
            requests[place] = own
    sentences = dict(zip(requests, sentences_of_requests(analyzer, list(requests.values())), strict=True))
    for place, split in list(sentences.items()):
        if refusal := _too_much_work(requests[place], sum(len(sentence.words) for sentence in split)):
            outcomes[place] = refusal
            del requests[place], sentences[place]
    answers = answer(analyzer, list(requests.values()), list(sentences.values()))
    outcomes.update(zip(requests, map(JSONResponse, answers), strict=True))
    return [outcomes[place] for place in attempts]


def _attempt(work: Callable[[Any], Result], body: bytes) -> Result | HTTPException:
    try:
        asked = json.loads(body)
    except (ValueError, RecursionError) as error:
        return HTTPException(400, f"the request is not JSON in UTF-8 ({error}).")
    try:
        return work(asked)
    except InputError as error:
        return HTTPException(422, str(error))


def _too_much_work(request: Request, words: int) -> HTTPException | None:
    """The work of a request grows with its words and with the analyses asked for each, whatever its bytes."""
    if words * request.top <= limits.REQUEST_ANALYSES:
        return None
    most = f"{limits.REQUEST_ANALYSES // request.top:,} words" + f" with top {request.top}" * (request.top > 1)
    return HTTPException(413, f"the request is larger than the limit of {most}. Send it in parts.")
