"""SQLite, called on the event loop itself.

An indexed statement takes less time than waking a thread, and in one it would trade the interpreter's lock with the
loop at every row. Only what waits for the disk to flush is left to a thread.
"""

import asyncio
import sqlite3
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from ownhand.storage.database import WAIT_SECONDS, Database, in_time, unavailable
from ownhand.storage.direct.base import Rows, Statement, T, Transaction, Values

POLL_SECONDS = 0.001  # for the write lock, while another process has it


class DirectSQLite:
    def __init__(self, database: Database) -> None:
        self._turn = database.turn
        self._writer, self._reader = database.own_cursor(), database.own_cursor()
        self._writer.execute("PRAGMA busy_timeout = 0")
        self._writing = False
        self._thread = ThreadPoolExecutor(1, "commit")
        self._loop = asyncio.get_running_loop()

    async def read(self, statement: Statement, values: Values) -> Rows:
        # A commit empties every other connection's cache of pages, so the writer's is the better one while it is free.
        cursor = self._reader if self._writing else self._writer
        try:
            return cursor.execute(statement.sqlite, values).fetchall()
        except sqlite3.Error as error:
            raise unavailable(error) from None

    async def transact(self, work: Callable[[Transaction], Awaitable[T]], *, alone: bool) -> T:
        deadline = self._loop.time() + WAIT_SECONDS
        if not self._turn.take_if_free():
            await asyncio.to_thread(self._turn.take_next, WAIT_SECONDS)
        try:
            try:
                await self._begin(deadline)
                result = await work(self)
            except BaseException:
                self._end()
                raise
            if alone:  # waking a thread takes as long as the commit
                self._commit()
            else:
                await in_time(asyncio.shield(self._loop.run_in_executor(self._thread, self._commit)))
        except sqlite3.Error as error:
            raise unavailable(error) from None
        return result

    async def read_each(self, statement: Statement, each: Sequence[Values]) -> list[Rows]:
        return [self._writer.execute(statement.sqlite, values).fetchall() for values in each]

    async def write_each(self, statement: Statement, each: Sequence[Values]) -> None:
        self._writer.executemany(statement.sqlite, each)

    async def close(self) -> None:
        self._thread.shutdown()
        for cursor in (self._writer, self._reader):
            cursor.connection.close()

    async def _begin(self, deadline: float) -> None:
        while not self._writing:
            try:
                self._writer.execute("BEGIN IMMEDIATE")
                self._writing = True
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or self._loop.time() > deadline:
                    raise
                await asyncio.sleep(POLL_SECONDS)

    def _commit(self) -> None:
        try:
            self._writer.execute("COMMIT")
        finally:
            self._end()

    def _end(self) -> None:
        try:
            self._writer.connection.rollback()  # of whatever a failure left open
        finally:
            self._writing = False
            self._turn.end()
