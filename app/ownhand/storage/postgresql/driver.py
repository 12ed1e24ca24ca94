"""PostgreSQL, through two of psycopg's asynchronous connections: one for reads and one for transactions."""

import asyncio
import select
import socket
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any, Self

import psycopg

from ownhand.storage.database import DEADLINE_SECONDS
from ownhand.storage.driver import Keys, Rows, Statement, Transaction, Values
from ownhand.storage.errors import NO_ANSWER, Unavailable, unavailable
from ownhand.storage.postgresql.connecting import SESSION_SETTINGS

# Planning a verify's query takes longer than running it, so each is planned once. With other joins than by index,
# a plan that was made while the tables were small would go on reading them whole once they have grown.
_PLANS = "SET plan_cache_mode = force_generic_plan", "SET enable_hashjoin = off", "SET enable_mergejoin = off"


class PostgreSQLDriver:
    def __init__(self, parameters: dict[str, Any]) -> None:
        self._reader, self._writer = _Connection(parameters), _Connection(parameters)

    async def read_each(self, statement: Statement, each: Sequence[Values]) -> list[Rows]:
        async with self._reader.use() as reader:
            return await reader.read_each(statement, each)

    async def read_among(self, statement: Statement, keys: Keys, *values: Any) -> Rows:
        async with self._reader.use() as reader:
            return await reader.read_among(statement, keys, *values)

    async def prefetch(self, statement: Statement, keys: Keys, *values: Any) -> None:
        """The event loop goes on while the server waits for its disk, so there is nothing to gain."""

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Transaction]:
        async with self._writer.use() as writer, writer.raw.pipeline():  # in a pipeline, only a read waits
            await writer.raw.execute("BEGIN")
            yield writer
            await writer.raw.execute("COMMIT")

    async def close(self) -> None:
        await self._reader.close()
        await self._writer.close()


class _Connection:
    """A lasting connection, made anew after any failure."""

    raw: psycopg.AsyncConnection[Any]

    def __init__(self, parameters: dict[str, Any]) -> None:
        self._parameters = parameters
        self._in_use = asyncio.Lock()
        self._is_open = False

    @asynccontextmanager
    async def use(self) -> AsyncIterator[Self]:
        async with self._in_use:
            try:
                is_new = not self._is_open or self._was_dropped()
                if is_new:
                    await self.close()
                    self.raw = await psycopg.AsyncConnection.connect(
                        autocommit=True, cursor_factory=psycopg.AsyncRawCursor, **self._parameters
                    )
                    self._is_open = True
                with _hanging_up_when_late(self.raw):
                    for statement in (*SESSION_SETTINGS, *_PLANS) if is_new else ():
                        await self.raw.execute(statement)
                    yield self
            except BaseException as error:
                await self.close()  # which rolls back
                if isinstance(error, psycopg.Error):
                    raise unavailable(error) from None
                raise

    async def read_each(self, statement: Statement, each: Sequence[Values]) -> list[Rows]:
        cursor = self._new_cursor()
        if len(each) < 2:  # not worth a pipeline
            return [await (await cursor.execute(statement.postgresql, one)).fetchall() for one in each]
        await cursor.executemany(statement.postgresql, each, returning=True)
        return [await result.fetchall() async for result in cursor.results()]

    async def read_among(self, statement: Statement, keys: Keys, *values: Any) -> Rows:
        return (await self.read_each(statement, [(keys, *values)]))[0]

    async def write_each(self, statement: Statement, each: Sequence[Values]) -> None:
        if each:
            await self._new_cursor().executemany(statement.postgresql, each)

    async def close(self) -> None:
        if self._is_open:
            self._is_open = False
            await self.raw.close()

    def _new_cursor(self) -> psycopg.AsyncCursor[Any]:
        """A used one would be given the results of its earlier statements that are still in the pipeline."""
        return self.raw.cursor(binary=True)  # as text, bytes would travel in hex

    def _was_dropped(self) -> bool:
        """An idle connection has something to read once the server has closed it, as it does at a restart."""
        poller = select.poll()
        poller.register(self.raw.fileno(), select.POLLIN)
        return bool(poller.poll(0))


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
