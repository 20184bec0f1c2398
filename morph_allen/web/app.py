"""The JSON API and the page."""

import asyncio
import json
import mimetypes
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from typing import Any

from fastapi import FastAPI, HTTPException, Response
from fastapi import Request as HttpRequest
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.requests import ClientDisconnect

from morph_allen.analysis.analyzer import Analyzer
from morph_allen.analysis.annotation import annotate
from morph_allen.analysis.requests import Request
from morph_allen.corpus import limits
from morph_allen.corpus.sentence import Sentence
from morph_allen.errors import InputError
from morph_allen.web.workbench import TOO_LONG, Workbench

MOST_WAITING = 64

SECONDS_FOR_REQUEST = 30
_NO_TELEMETRY: Any = dict.fromkeys(("tracing", "metrics", "logs", "auto_configure"), False)
_TOO_LARGE = f"the request is larger than the limit of {limits.REQUEST_BYTES:,} bytes."
# Room for the page's words, however long their lines of CoNLL-U are.
_PAGE_BYTES = 4_000_000
_HEADERS = {"Content-Security-Policy": "default-src 'self'; img-src data:", "X-Content-Type-Options": "nosniff"}

_Work = Callable[[Any], dict[str, Any]]


def create_app(analyzer: Analyzer, allowed_hosts: list[str] | None = None, example: str | None = None) -> FastAPI:
    """`allowed_hosts` keeps other sites' pages from reaching a local server under a name of their own."""
    # Windows may have another type on record, which browsers refuse to run.
    mimetypes.add_type("text/javascript", ".js")
    # FastAPI's documentation pages load their scripts from a CDN.
    app = FastAPI(title="morph-allen", docs_url=None, redoc_url=None, telemetry=_NO_TELEMETRY)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=allowed_hosts)
    queue, workbench = _Queue(), Workbench(analyzer, example)

    @app.post("/analyze")
    @app.post("/predict")
    async def analyze(request: HttpRequest) -> Response:
        """Takes `{"sentence": "..."}` or `{"tokens": [...]}`, and answers as `allennlp predict` does."""
        return await queue.serve(request, lambda asked: _analysed(analyzer, Request.of(asked)))

    def for_page(work: _Work) -> Callable[[HttpRequest], Awaitable[Response]]:
        async def endpoint(request: HttpRequest) -> Response:
            return await queue.serve(request, work, _PAGE_BYTES, TOO_LONG)

        return endpoint

    for work in (workbench.explain, workbench.correct, workbench.export, workbench.attention):
        app.post(f"/{work.__name__}", include_in_schema=False)(for_page(work))
    app.get("/model", include_in_schema=False)(workbench.model)
    app.mount("/", _Page(directory=Path(__file__).with_name("static"), html=True))
    return app


class _Page(StaticFiles):
    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        response.headers.update(_HEADERS)
        return response


class _Queue:
    """Analyses one request at a time, and turns requests away when too many are waiting."""

    def __init__(self) -> None:
        self._worker = ThreadPoolExecutor(1)
        self._waiting = 0

    async def serve(
        self, request: HttpRequest, work: _Work, most_bytes: int = limits.REQUEST_BYTES, too_large: str = _TOO_LARGE
    ) -> Response:
        # A request takes its place only once it has arrived whole, so that stalled uploads keep nobody waiting.
        body = await _in_time(_body(request, most_bytes, too_large))
        if self._waiting >= MOST_WAITING:
            raise HTTPException(503, f"{MOST_WAITING} requests are already waiting. Try again.", {"Retry-After": "1"})
        self._waiting += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._worker, _respond, body, work)
        finally:
            self._waiting -= 1


async def _in_time(body: Awaitable[bytes]) -> bytes:
    try:
        return await asyncio.wait_for(body, SECONDS_FOR_REQUEST)
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, f"the request did not arrive whole within {SECONDS_FOR_REQUEST} seconds.") from None


async def _body(request: HttpRequest, most_bytes: int, too_large: str) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > most_bytes:
            raise HTTPException(413, too_large)
    return bytes(body)


def _respond(body: bytes, work: _Work) -> Response:
    try:
        inputs = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise HTTPException(400, f"the request is not JSON in UTF-8 ({error}).") from None
    try:
        return JSONResponse(work(inputs))
    except InputError as error:
        raise HTTPException(422, str(error)) from None


def _sentences_within_limit(analyzer: Analyzer, request: Request) -> list[Sentence]:
    """The work of a request grows with its words and with the analyses asked for each, whatever its bytes."""

    def check(words: int) -> None:
        if words * request.top > limits.REQUEST_ANALYSES:
            most = f"{limits.REQUEST_ANALYSES // request.top:,} words" + f" with top {request.top}" * (request.top > 1)
            raise HTTPException(413, f"the request is larger than the limit of {most}. Send it in parts.")

    check(len((request.text or "").split()))
    sentences = request.sentences(analyzer)
    check(sum(len(sentence.words) for sentence in sentences))
    return sentences


def _analysed(analyzer: Analyzer, request: Request) -> dict[str, Any]:
    analyses = annotate(analyzer, _sentences_within_limit(analyzer, request), top=request.top)
    return request.answer(list(chain.from_iterable(analyses)))
