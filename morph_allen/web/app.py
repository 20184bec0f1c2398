"""The JSON API and the page."""

import asyncio
import mimetypes
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

from fastapi import FastAPI, HTTPException, Response
from fastapi import Request as HttpRequest
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.staticfiles import StaticFiles
from starlette.requests import ClientDisconnect

from morph_allen.analysis.analyzer import Analyzer
from morph_allen.corpus import limits
from morph_allen.web.answers import analysed_together, one_by_one
from morph_allen.web.waiting import Queue, Work
from morph_allen.web.workbench import TOO_LONG, Workbench

SECONDS_FOR_REQUEST = 30
_NO_TELEMETRY: Any = dict.fromkeys(("tracing", "metrics", "logs", "auto_configure"), False)
_TOO_LARGE = f"the request is larger than the limit of {limits.REQUEST_BYTES:,} bytes."
# Room for the page's words, however long their lines of CoNLL-U are.
_PAGE_BYTES = 4_000_000
_HEADERS = {"Content-Security-Policy": "default-src 'self'; img-src data:", "X-Content-Type-Options": "nosniff"}


def create_app(analyzer: Analyzer, allowed_hosts: list[str] | None = None, example: str | None = None) -> FastAPI:
    """`allowed_hosts` keeps other sites' pages from reaching a local server under a name of their own."""
    # Windows may have another type on record, which browsers refuse to run.
    mimetypes.add_type("text/javascript", ".js")
    # FastAPI's documentation pages load their scripts from a CDN.
    app = FastAPI(title="morph-allen", openapi_url=None, telemetry=_NO_TELEMETRY)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=allowed_hosts)
    queue, workbench = Queue(), Workbench(analyzer, example)

    def endpoint(work: Work, most_bytes: int, too_large: str) -> Callable[[HttpRequest], Awaitable[Response]]:
        async def serve(request: HttpRequest) -> Response:
            # A request takes its place only once it has arrived whole, so that stalled uploads keep nobody waiting.
            return await queue.serve(await _in_time(_body(request, most_bytes, too_large)), work)

        return serve

    # Plain routes, since these take their bodies whole and FastAPI's own would look for parameters in each request.
    analyze = endpoint(partial(analysed_together, analyzer), limits.REQUEST_BYTES, _TOO_LARGE)
    for path in ("/analyze", "/predict"):
        app.add_route(path, analyze, ["POST"])
    for work in (workbench.explain, workbench.correct, workbench.export, workbench.attention):
        app.add_route(f"/{work.__name__}", endpoint(partial(one_by_one, work), _PAGE_BYTES, TOO_LONG), ["POST"])
    app.get("/model")(workbench.model)
    app.mount("/", _Page(directory=Path(__file__).with_name("static"), html=True))
    return app


class _Page(StaticFiles):
    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        response.headers.update(_HEADERS)
        return response


async def _in_time(body: Awaitable[bytes]) -> bytes:
    try:
        async with asyncio.timeout(SECONDS_FOR_REQUEST):
            return await body
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, f"the request did not arrive whole within {SECONDS_FOR_REQUEST} seconds.") from None


async def _body(request: HttpRequest, most_bytes: int, too_large: str) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > most_bytes:
            raise HTTPException(413, too_large)
    return bytes(body)
