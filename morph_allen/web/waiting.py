"""Lets requests wait for the one thread that analyses, which takes small ones together."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from fastapi import HTTPException, Response

MOST_WAITING = 64
_BYTES_TOGETHER = 20_000

# Takes the bodies of several requests, and gives each its answer or its refusal.
Work = Callable[[list[bytes]], Sequence[Response | HTTPException]]


class _Job(NamedTuple):
    body: bytes
    work: Work
    outcome: Future


class Queue:
    """Turns requests away when too many are waiting. None waits for others to join it."""

    def __init__(self) -> None:
        self._worker = ThreadPoolExecutor(1)
        self._jobs: deque[_Job] = deque()
        self._waiting = 0

    async def serve(self, body: bytes, work: Work) -> Response:
        if self._waiting >= MOST_WAITING:
            raise HTTPException(503, f"{MOST_WAITING} requests are already waiting. Try again.", {"Retry-After": "1"})
        self._waiting += 1
        try:
            self._jobs.append(job := _Job(body, work, Future()))
            # There is a turn for each job, so none is left behind. A turn may find its job already done.
            self._worker.submit(self._take_turn)
            outcome = await asyncio.wrap_future(job.outcome)
        finally:
            self._waiting -= 1
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def _take_turn(self) -> None:
        if not (jobs := [job for job in self._next_jobs() if job.outcome.set_running_or_notify_cancel()]):
            return
        outcomes: Sequence[Response | Exception]
        try:
            outcomes = jobs[0].work([job.body for job in jobs])
        except Exception as error:
            outcomes = [error] * len(jobs)
        for job, outcome in zip(jobs, outcomes, strict=True):
            job.outcome.set_result(outcome)

    def _next_jobs(self) -> list[_Job]:
        jobs: list[_Job] = []
        room = _BYTES_TOGETHER
        while self._jobs:
            room -= len(self._jobs[0].body)
            if jobs and (room < 0 or self._jobs[0].work is not jobs[0].work):
                break
            jobs.append(self._jobs.popleft())
        return jobs
