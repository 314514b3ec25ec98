"""Runs long jobs without delaying the client: in slices on the event loop or, if they wait, in a thread."""

import asyncio
import logging
import threading
from collections.abc import Coroutine
from time import perf_counter
from typing import Any

from forgeplan_lsp.engine.pausable import Job, Result, finish

log = logging.getLogger(__name__)

_IDLE_SLICE = 0.010
_BUSY_SLICE = 0.0005
_BUSY_PAUSE = 0.001
_BUSY_FOR = 0.015  # after a message arrives


class Scheduler:
    def __init__(self) -> None:
        self._busy_until = 0.0
        self._tasks: set[asyncio.Task[None]] = set()

    def note_input(self) -> None:
        self._busy_until = perf_counter() + _BUSY_FOR

    async def answer(self, job: Job[Result]) -> Result:
        """Runs a job that is usually quick. It pauses only if the job takes longer than expected."""
        deadline = perf_counter() + _BUSY_FOR
        try:
            while perf_counter() < deadline:
                next(job)
        except StopIteration as done:
            result: Result = done.value
            return result
        return await self.run(job)

    async def run(self, job: Job[Result]) -> Result:
        try:
            while True:
                started = perf_counter()
                while not self._slice_is_over(started):
                    next(job)
                await asyncio.sleep(_BUSY_PAUSE if perf_counter() < self._busy_until else 0)
        except StopIteration as done:
            result: Result = done.value
            return result
        finally:
            job.close()

    async def run_in_thread(self, job: Job[Result]) -> Result:
        """For a job that may wait for git. It must read a snapshot, never the live workspace."""
        cancelled = threading.Event()
        try:
            return await asyncio.to_thread(finish, _until(cancelled, job))
        finally:
            cancelled.set()

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.get_running_loop().create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    def _slice_is_over(self, started: float) -> bool:
        now = perf_counter()
        return now - started >= (_BUSY_SLICE if now < self._busy_until else _IDLE_SLICE)

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and task.exception():
            log.error("Background work failed", exc_info=task.exception())


def _until(cancelled: threading.Event, job: Job[Result]) -> Job[Result]:
    try:
        while not cancelled.is_set():
            yield next(job)
    except StopIteration as done:
        result: Result = done.value
        return result
    job.close()
    raise asyncio.CancelledError
