"""Letting concurrent requests take a step together.

They share a trip to the database or a commit. Even a step that shares nothing is quicker in a batch, because its code
stays in the processor's cache.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Generic, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

MOST_IN_A_BATCH = 128  # bounds how long the first of a batch waits, and how long its users stay locked
QUIET_TURNS = 5  # of the event loop: about as many as a request takes from its socket to a batch
SLOW_FAILURE_SECONDS = 1  # after one this slow, the jobs behind fail too instead of waiting as long again


class Batcher(Generic[Job, Result]):
    """Does together all the jobs that arrived during the last batch.

    With `gather`, a busy batcher first lets the event loop take in the requests that are on their way. It never sleeps.
    `step` gives a result or an error for each job. If it raises, the whole batch fails.
    """

    def __init__(self, step: Callable[[list[Job]], Awaitable[Sequence[Result | Exception]]], *, gather: bool) -> None:
        self._step, self._gather = step, gather
        self._last_size = 0
        self._loop = asyncio.get_running_loop()
        self._waiting: list[tuple[Job, asyncio.Future[Result]]] = []
        self._task: asyncio.Task[None] | None = None

    def submit(self, job: Job) -> asyncio.Future[Result]:
        future: asyncio.Future[Result] = self._loop.create_future()
        self._waiting.append((job, future))
        if self._task is None:
            self._task = self._loop.create_task(self._drain())
        return future

    async def _drain(self) -> None:
        is_busy = max(self._last_size, len(self._waiting)) > 1
        while self._waiting:
            if self._gather and is_busy:
                await self._until_no_more_arrive()
            batch, self._waiting = self._waiting[:MOST_IN_A_BATCH], self._waiting[MOST_IN_A_BATCH:]
            started, self._last_size, is_busy = self._loop.time(), len(batch), True
            try:
                outcomes = await self._step([job for job, _ in batch])
            except Exception as error:
                if self._loop.time() - started > SLOW_FAILURE_SECONDS:
                    batch, self._waiting = batch + self._waiting, []
                outcomes = [error] * len(batch)
            for (_, future), outcome in zip(batch, outcomes, strict=True):
                if future.cancelled():
                    continue
                if isinstance(outcome, Exception):
                    future.set_exception(outcome)
                else:
                    future.set_result(outcome)
        self._task = None

    async def _until_no_more_arrive(self) -> None:
        quiet = 0
        while quiet < QUIET_TURNS and (before := len(self._waiting)) < MOST_IN_A_BATCH:
            await asyncio.sleep(0)
            quiet = quiet + 1 if len(self._waiting) == before else 0


def each(function: Callable[[Job], Result], jobs: Iterable[Job]) -> list[Result | Exception]:
    """Apply the function to every job of a batch, so that one job's error fails only that job."""
    outcomes: list[Result | Exception] = []
    for job in jobs:
        try:
            outcomes.append(function(job))
        except Exception as error:
            outcomes.append(error)
    return outcomes
