"""PostgreSQL, through psycopg's asynchronous connections: one for reads and one for writes."""

import asyncio
import socket
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import psycopg

from ownhand.storage.batching import Batcher
from ownhand.storage.database import DEADLINE_SECONDS, NO_ANSWER, POSTGRESQL_SESSION, Database, unavailable
from ownhand.storage.direct.base import Rows, Statement, T, Transaction, Values
from ownhand.storage.errors import Unavailable


class _Read(NamedTuple):
    statement: Statement
    values: tuple[tuple[str, Any], ...]


class DirectPostgreSQL:
    def __init__(self, database: Database) -> None:
        self._reader, self._writer = _Link(database), _Link(database)
        self._reads = Batcher(self._read_together)

    async def read(self, statement: Statement, values: Values) -> Rows:
        return await self._reads.submit(_Read(statement, tuple(values.items())))

    async def transact(self, work: Callable[[Transaction], Awaitable[T]], *, alone: bool) -> T:
        async def whole(link: _Link) -> T:
            async with link.connection.pipeline():  # only a read waits for the server
                await link.connection.execute("BEGIN")
                result = await work(link)
                link.repeatable = False
                await link.connection.execute("COMMIT")
            return result

        return await self._writer.run(whole)

    async def close(self) -> None:
        await self._reader.close()
        await self._writer.close()

    async def _read_together(self, reads: list[_Read]) -> list[Rows]:
        """Make one trip for each statement. Equal reads, such as those of one API key, share a result."""
        by_statement: defaultdict[Statement, list[_Read]] = defaultdict(list)
        for read in set(reads):
            by_statement[read.statement].append(read)

        async def every(link: _Link) -> list[Rows]:
            found: dict[_Read, Rows] = {}
            for statement, alike in by_statement.items():
                found.update(zip(alike, await link.read_each(statement, [dict(r.values) for r in alike]), strict=True))
            return [found[read] for read in reads]

        return await self._reader.run(every)


class _Link:
    """A lasting connection, made anew after any failure."""

    connection: psycopg.AsyncConnection[Any]

    def __init__(self, database: Database) -> None:
        self._arguments = database.engine.dialect.create_connect_args(database.engine.url)[1]
        self._is_open = False
        self.repeatable = True
        """Whether the work in hand is sure to have stored nothing."""

    async def run(self, work: Callable[["_Link"], Awaitable[T]]) -> T:
        was_open, self.repeatable = self._is_open, True
        try:
            return await self._run_once(work)
        except psycopg.Error as error:
            if was_open and self.repeatable and self.connection.broken:
                return await self.run(work)  # the server may have restarted since the connection was made
            raise unavailable(error) from None

    async def read_each(self, statement: Statement, each: Sequence[Values]) -> list[Rows]:
        cursor = self._new_cursor()
        if len(each) < 2:  # not worth a pipeline
            return [await (await cursor.execute(statement.postgresql, one)).fetchall() for one in each]
        await cursor.executemany(statement.postgresql, each, returning=True)
        return [await result.fetchall() async for result in cursor.results()]

    async def write_each(self, statement: Statement, each: Sequence[Values]) -> None:
        if each:
            await self._new_cursor().executemany(statement.postgresql, each)

    def _new_cursor(self) -> psycopg.AsyncCursor[Any]:
        """A used one would be given the results of its earlier statements that are still in the pipeline."""
        return self.connection.cursor(binary=True)  # as text, bytes would travel in hex

    async def close(self) -> None:
        if self._is_open:
            self._is_open = False
            await self.connection.close()

    async def _run_once(self, work: Callable[["_Link"], Awaitable[T]]) -> T:
        setting_up = () if self._is_open else POSTGRESQL_SESSION
        if not self._is_open:
            self.connection = await psycopg.AsyncConnection.connect(autocommit=True, **self._arguments)
            self._is_open = True
        try:
            with _hanging_up_when_late(self.connection):
                for statement in setting_up:
                    await self.connection.execute(statement)
                return await work(self)
        except BaseException:
            await self.close()  # which rolls back
            raise


@contextmanager
def _hanging_up_when_late(connection: psycopg.AsyncConnection[Any]) -> Iterator[None]:
    """Cancelling the call would make psycopg wait again, for a frozen server to confirm it."""
    late = False

    def hang_up() -> None:
        nonlocal late
        late = True
        with suppress(OSError, psycopg.Error), socket.socket(fileno=socket.dup(connection.fileno())) as line:
            line.shutdown(socket.SHUT_RDWR)

    timer = asyncio.get_running_loop().call_later(DEADLINE_SECONDS, hang_up)
    try:
        yield
    except psycopg.Error:
        if late:
            raise Unavailable(NO_ANSWER) from None
        raise
    finally:
        timer.cancel()
