"""SQLite, called on the event loop itself.

An indexed statement takes less time than waking a thread, and in a thread it would compete with the loop for the
interpreter's lock at every row. Only waits for the disk are left to threads.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import Any, TypeVar

import apsw
from pydantic_core import to_json

from ownhand.storage.database import WAIT_SECONDS, in_time
from ownhand.storage.driver import Keys, Rows, Statement, Transaction, Values
from ownhand.storage.errors import unavailable
from ownhand.storage.sqlite.prefetch import Prefetcher
from ownhand.storage.sqlite.write_lock import WriteLock

T = TypeVar("T")

POLL_SECONDS = 0.001  # for the write lock, while another process has it


class _Connection:
    def __init__(self, connection: apsw.Connection) -> None:
        self.connection, self.cursor = connection, connection.cursor()

    async def read_each(self, statement: Statement, each: Sequence[Values]) -> list[Rows]:
        return [self.cursor.execute(statement.sqlite, values).fetchall() for values in each]

    async def read_among(self, statement: Statement, keys: Keys, *values: Any) -> Rows:
        return self.cursor.execute(statement.sqlite, (to_json(keys).decode(), *values)).fetchall()

    async def write_each(self, statement: Statement, each: Sequence[Values]) -> None:
        if each:
            self.cursor.executemany(statement.sqlite, each)


class SQLiteDriver:
    def __init__(self, connect: Callable[[], apsw.Connection], lock: WriteLock) -> None:
        self._reader, self._writer, self._lock = _Connection(connect()), _Connection(connect()), lock
        self._writer.connection.pragma("busy_timeout", 0)
        self._prefetcher = Prefetcher(connect)
        self._writing = False
        self._thread = ThreadPoolExecutor(1, "commit")
        self._loop = asyncio.get_running_loop()

    async def read_each(self, statement: Statement, each: Sequence[Values]) -> list[Rows]:
        return await _outage_if_failing(self._free.read_each(statement, each))

    async def read_among(self, statement: Statement, keys: Keys, *values: Any) -> Rows:
        return await _outage_if_failing(self._free.read_among(statement, keys, *values))

    async def prefetch(self, statement: Statement, keys: Keys, *values: Any) -> None:
        if len(keys) > 1 and self._prefetcher.disk_was_read():
            await _outage_if_failing(in_time(self._prefetcher.run(statement.sqlite, keys, values)))

    @property
    def _free(self) -> _Connection:
        """A commit empties every other connection's cache of pages, so the writer's is the better one if it is idle."""
        return self._reader if self._writing else self._writer

    @asynccontextmanager
    async def transaction(self, *, alone: bool) -> AsyncIterator[Transaction]:
        deadline = self._loop.time() + WAIT_SECONDS
        if not self._lock.acquire_if_free():
            await asyncio.to_thread(self._lock.acquire_first)
        try:
            try:
                await self._begin(deadline)
                yield self._writer
            except BaseException:
                self._end()
                raise
            if alone:  # waking a thread takes as long as the commit
                self._commit()
            else:
                await in_time(asyncio.shield(self._loop.run_in_executor(self._thread, self._commit)))
        except apsw.Error as error:
            raise unavailable(error) from None

    async def close(self) -> None:
        self._thread.shutdown()
        self._prefetcher.close()
        self._writer.connection.close()
        self._reader.connection.close()

    async def _begin(self, deadline: float) -> None:
        while not self._writing:
            try:
                self._writer.cursor.execute("BEGIN IMMEDIATE")
                self._writing = True
            except apsw.BusyError:
                if self._loop.time() > deadline:
                    raise
                await asyncio.sleep(POLL_SECONDS)

    def _commit(self) -> None:
        try:
            self._writer.cursor.execute("COMMIT")
        finally:
            self._end()

    def _end(self) -> None:
        try:
            if self._writer.connection.in_transaction:
                self._writer.cursor.execute("ROLLBACK")
        finally:
            self._writing = False
            self._lock.release()


async def _outage_if_failing(work: Awaitable[T]) -> T:
    try:
        return await work
    except apsw.Error as error:
        raise unavailable(error) from None
