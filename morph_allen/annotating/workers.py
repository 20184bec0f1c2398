"""Forked worker processes, which share the model's memory and answer in order."""

import multiprocessing
import signal
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

from morph_allen.errors import InputError


class _Worker(NamedTuple):
    process: multiprocessing.process.BaseProcess
    connection: Connection


class Workers:
    """Each worker has a pipe of its own, so the death of either end shows at the other at once.

    The standard library's pools share one pipe among all, and hang if a worker dies while it writes there.
    """

    def __init__(self, work: Callable[[Any], Any], count: int) -> None:
        self._work, self._count = work, count
        self._idle: list[_Worker] = []
        self._busy: deque[_Worker] = deque()

    def submit(self, task: Any) -> Iterator[Any]:
        """Hands the task over. If every worker is busy, it waits for the oldest result, and yields that."""
        done = [self._collect()] if len(self._busy) == self._count else []
        worker = self._idle.pop() if self._idle else self._start()
        self._busy.append(worker)
        with suppress(ConnectionError):  # The worker's death is reported when its result is due.
            worker.connection.send(task)
        yield from done

    def drain(self) -> Iterator[Any]:
        while self._busy:
            yield self._collect()

    def close(self) -> None:
        """Drops what is unfinished. New workers start if another task comes."""
        for process, connection in (*self._idle, *self._busy):
            connection.close()
            process.kill()
            process.join()
        self._idle, self._busy = [], deque()

    def _collect(self) -> Any:
        process, connection = self._busy[0]
        try:
            result = connection.recv()
        except (EOFError, OSError):
            process.join()
            raise InputError(f"a worker process died (status {process.exitcode}). Did the memory run out?") from None
        self._idle.append(self._busy.popleft())
        if isinstance(result, Exception):
            raise result
        return result

    def _start(self) -> _Worker:
        ours, theirs = multiprocessing.Pipe()
        process = multiprocessing.get_context("fork").Process(target=self._serve, args=(theirs, ours), daemon=True)
        process.start()
        theirs.close()
        return _Worker(process, ours)

    def _serve(self, connection: Connection, parents_end: Connection) -> None:
        for inherited in (parents_end, *(worker.connection for worker in self._busy)):
            inherited.close()
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        for stop in (signal.SIGTERM, signal.SIGHUP):
            if callable(signal.getsignal(stop)):
                signal.signal(stop, signal.SIG_DFL)
        with suppress(EOFError, OSError):  # The parent has gone.
            while True:
                task = connection.recv()
                try:
                    result = self._work(task)
                except Exception as error:
                    result = error
                connection.send(result)
