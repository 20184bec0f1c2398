"""Runs the app under uvicorn, with a deadline for slow clients and a prompt exit."""

import asyncio
import ipaddress
import socket
import sys
from typing import Any

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from morph_allen.analysis.analyzer import Analyzer
from morph_allen.errors import InputError
from morph_allen.web import app

_MOST_CONNECTIONS = 1000
_SECONDS_TO_FINISH = 2


class _Impatient(H11Protocol):
    """uvicorn waits for ever for a request's head, and on its way out for every unfinished upload."""

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._head_due = self._deadline()

    def on_response_complete(self) -> None:
        self._head_due.cancel()
        self._head_due = self._deadline()
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._head_due.cancel()
        super().connection_lost(exc)

    def shutdown(self) -> None:
        super().shutdown()
        self.loop.call_later(_SECONDS_TO_FINISH, self.transport.abort)

    def _deadline(self) -> asyncio.TimerHandle:
        return self.loop.call_later(app.SECONDS_FOR_REQUEST, self._close_unless_busy)

    def _close_unless_busy(self) -> None:
        if self.cycle is None or self.cycle.response_complete:
            self.transport.abort()


def serve(analyzer: Analyzer, host: str, port: int, example: str | None = None) -> None:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host.strip("[]"), port), family=family)
    except (OSError, OverflowError, UnicodeError) as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error}. Choose another --host or --port.") from None
    # Headers and body go out in separate writes, and the second must not wait for the client to acknowledge the first.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address, port, *_ = listener.getsockname()
    name = f"[{address}]" if family == socket.AF_INET6 else address
    allowed_hosts = ["localhost", name] if ipaddress.ip_address(address).is_loopback else None
    application = app.create_app(analyzer, allowed_hosts, example)
    print(f"Serving http://{name}:{port}/ (Ctrl-C stops it)", file=sys.stderr, flush=True)
    config = uvicorn.Config(application, http=_Impatient, log_level="warning", limit_concurrency=_MOST_CONNECTIONS)
    uvicorn.Server(config).run([listener])
