"""Letting concurrent requests share one trip to the database."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

MOST_IN_A_BATCH = 128  # bounds how long the first of a batch waits, and how long its users stay locked
SLOW_FAILURE_SECONDS = 1  # after one this slow, the jobs behind fail too instead of waiting as long again


class Batcher(Generic[Job, Result]):
    """Does together all the jobs that arrived during the last batch. It never waits for more.

    `work` gives a result or an error for each job. If it raises, the whole batch fails.
    """

    def __init__(self, work: Callable[[list[Job]], Awaitable[Sequence[Result | Exception]]]) -> None:
        self._work = work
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
        while self._waiting:
            batch, self._waiting = self._waiting[:MOST_IN_A_BATCH], self._waiting[MOST_IN_A_BATCH:]
            started = self._loop.time()
            try:
                outcomes = await self._work([job for job, _ in batch])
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
