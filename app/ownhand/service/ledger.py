"""Letting concurrent verifies share one commit."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from ownhand.service.settling import Attempt, Held, Settled, settle
from ownhand.storage.database import DEADLINE_SECONDS, WAIT_SECONDS
from ownhand.storage.direct import DirectWriter
from ownhand.storage.errors import Unavailable
from ownhand.storage.store import Store

MOST_IN_A_BATCH = 128  # bounds how long the first of a batch waits, and how long its users stay locked
POLL_SECONDS = 0.001  # for SQLite's write lock, or a user's in PostgreSQL


class _Entry(NamedTuple):
    attempt: Attempt
    future: asyncio.Future[Settled]
    patient_until: float


class Ledger:
    """Settles together all the attempts that arrived during the last commit. It never waits for more."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._link = DirectWriter(store.database)
        self._thread = ThreadPoolExecutor(1, "ledger")
        self._loop = asyncio.get_running_loop()
        self._waiting: list[_Entry] = []
        self._task: asyncio.Task[None] | None = None

    def submit(self, attempt: Attempt) -> asyncio.Future[Settled]:
        """The future ends once the attempt's record is on disk."""
        entry = _Entry(attempt, self._loop.create_future(), self._loop.time() + WAIT_SECONDS)
        self._enter(entry)
        return entry.future

    def _enter(self, entry: _Entry) -> None:
        self._waiting.append(entry)
        if self._task is None:
            self._task = self._loop.create_task(self._work())

    async def _work(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting[:MOST_IN_A_BATCH], self._waiting[MOST_IN_A_BATCH:]
            outcomes: list[Settled | Exception]
            try:
                async with asyncio.timeout(DEADLINE_SECONDS):
                    outcomes = await self._transact([entry.attempt for entry in batch])
            except TimeoutError:  # those behind would only wait as long again
                batch, self._waiting = batch + self._waiting, []
                outcomes = [Unavailable("The database didn't answer in time.") for _ in batch]
            except Exception as error:
                outcomes = [error] * len(batch)
            for entry, outcome in zip(batch, outcomes, strict=True):
                self._deliver(entry, outcome)
        self._task = None

    def _deliver(self, entry: _Entry, outcome: Settled | Exception) -> None:
        if entry.future.cancelled():
            return
        if isinstance(outcome, Settled):
            entry.future.set_result(outcome)
        elif isinstance(outcome, Held) and self._loop.time() < entry.patient_until:
            self._loop.call_later(POLL_SECONDS, self._enter, entry)
        else:
            entry.future.set_exception(outcome)

    async def _transact(self, attempts: list[Attempt]) -> list[Settled | Exception]:
        if not self._store.database.is_sqlite:
            return await self._loop.run_in_executor(self._thread, self._transact_here, attempts)
        # SQLite's statements don't wait, and in a thread each would trade the interpreter's lock with the event loop.
        while not self._link.begin():
            await asyncio.sleep(POLL_SECONDS)
        outcomes = self._settle(attempts)
        if len(attempts) == 1:  # the loop has little else to do, and waking a thread takes as long as the commit
            self._link.commit()
        else:
            await asyncio.shield(self._loop.run_in_executor(self._thread, self._link.commit))
        return outcomes

    def _transact_here(self, attempts: list[Attempt]) -> list[Settled | Exception]:
        self._link.begin()
        outcomes = self._settle(attempts)
        self._link.commit()
        return outcomes

    def _settle(self, attempts: list[Attempt]) -> list[Settled | Exception]:
        try:
            return settle(self._link, self._store.ring, attempts)
        except BaseException:
            self._link.abandon()
            raise
