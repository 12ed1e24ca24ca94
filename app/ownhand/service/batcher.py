"""Letting concurrent callers share one commit."""

import asyncio
import queue
import threading
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_IN_A_BATCH = 128  # bounds how long the first of a batch waits, and how long its users stay locked


class Batcher(Generic[Item, Result]):
    """Runs `process` in a thread on all the items that arrived while it was last running. It never waits for more."""

    def __init__(self, process: Callable[[list[Item]], Sequence[Result | Exception]]) -> None:
        self._process = process
        self._loop = asyncio.get_running_loop()
        self._waiting: queue.SimpleQueue[tuple[Item, asyncio.Future[Result]]] = queue.SimpleQueue()
        threading.Thread(target=self._work, name="batcher", daemon=True).start()

    def submit(self, item: Item) -> "asyncio.Future[Result]":
        """An item whose future is cancelled before its batch starts is dropped."""
        future: asyncio.Future[Result] = self._loop.create_future()
        self._waiting.put((item, future))
        return future

    def _work(self) -> None:
        while True:
            batch = [self._waiting.get()]
            while len(batch) < MOST_IN_A_BATCH and not self._waiting.empty():
                batch.append(self._waiting.get())
            if batch := [(item, future) for item, future in batch if not future.cancelled()]:
                try:
                    results = self._process([item for item, _ in batch])
                except Exception as error:
                    results = [error] * len(batch)
                self._loop.call_soon_threadsafe(self._deliver, [future for _, future in batch], results)

    @staticmethod
    def _deliver(futures: "list[asyncio.Future[Result]]", results: Sequence[Result | Exception]) -> None:
        for future, result in zip(futures, results, strict=True):
            if future.cancelled():
                continue
            if isinstance(result, Exception):
                future.set_exception(result)
            else:
                future.set_result(result)
