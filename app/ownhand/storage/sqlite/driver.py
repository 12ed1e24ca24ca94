"""SQLite, called on the event loop itself.

An indexed statement takes less time than waking a thread, and in a thread it would compete with the loop for the
interpreter's lock at every row. So does a commit: requests that arrive during one wait in their sockets, and then make
the next batch larger.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Any

import apsw
from pydantic_core import to_json

from ownhand.storage.database import WAIT_SECONDS, in_time
from ownhand.storage.driver import Keys, Rows, Statement, Transaction, Values
from ownhand.storage.errors import unavailable
from ownhand.storage.sqlite.prefetch import Prefetcher
from ownhand.storage.sqlite.write_lock import WriteLock

POLL_SECONDS = 0.001  # for the write lock, while another process has it


class SQLiteDriver:
    """It has one connection. None of its statements yields to the event loop, so no other read enters a transaction."""

    def __init__(self, connect: Callable[[], apsw.Connection], lock: WriteLock) -> None:
        self._connection, self._lock, self._prefetcher = connect(), lock, Prefetcher(connect)
        self._cursor = self._connection.cursor()

    async def read_each(self, statement: Statement, each: Sequence[Values]) -> list[Rows]:
        return [self._run(statement.sqlite, values) for values in each]

    async def read_among(self, statement: Statement, keys: Keys, *values: Any) -> Rows:
        return self._run(statement.sqlite, (to_json(keys).decode(), *values))

    async def write_each(self, statement: Statement, each: Sequence[Values]) -> None:
        if each:
            self._cursor.executemany(statement.sqlite, each)

    async def prefetch(self, statement: Statement, keys: Keys, *values: Any) -> None:
        if len(keys) > 1 and self._prefetcher.disk_was_read():
            await in_time(self._prefetcher.run(statement.sqlite, keys, values))

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Transaction]:
        deadline = asyncio.get_running_loop().time() + WAIT_SECONDS
        if not self._lock.acquire_if_free():
            await asyncio.to_thread(self._lock.acquire_first)
        try:
            while not self._began(deadline):
                await asyncio.sleep(POLL_SECONDS)
            try:
                yield self
                self._cursor.execute("COMMIT")
            finally:
                if self._connection.in_transaction:
                    self._cursor.execute("ROLLBACK")
        except apsw.Error as error:
            raise unavailable(error) from None
        finally:
            self._lock.release()

    async def close(self) -> None:
        self._prefetcher.close()
        self._connection.close()

    def _began(self, deadline: float) -> bool:
        """Don't let SQLite wait for another process's lock, which would hold up the event loop."""
        self._connection.set_busy_timeout(0)
        try:
            self._cursor.execute("BEGIN IMMEDIATE")
        except apsw.BusyError:
            if asyncio.get_running_loop().time() > deadline:
                raise
        finally:
            self._connection.set_busy_timeout(WAIT_SECONDS * 1000)
        return self._connection.in_transaction

    def _run(self, query: str, values: Values) -> Rows:
        try:
            return self._cursor.execute(query, values).fetchall()
        except apsw.Error as error:
            raise unavailable(error) from None
