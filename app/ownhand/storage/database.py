"""Connections and transactions, set up for durability on SQLite and PostgreSQL."""

import asyncio
import sqlite3
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, TypeAlias, TypeVar

from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, Row, create_engine, event, exc
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.sql.schema import Table

from ownhand.storage.errors import Unavailable
from ownhand.storage.turn import Turn

T = TypeVar("T")
Record: TypeAlias = Row[*tuple[Any, ...]]

WAIT_SECONDS = 3  # for a connection or a lock, before the caller is told to come back
DEADLINE_SECONDS = WAIT_SECONDS + 1  # for a database that neither answers nor hangs up
POOL_SIZE = 4
NO_ANSWER = "The database didn't answer in time."

_INSUFFICIENT_PRIVILEGE = "42501"
_SQLITE_PRAGMAS = (
    "journal_mode = WAL",
    "synchronous = FULL",  # NORMAL can lose acknowledged commits
    "foreign_keys = ON",
    "secure_delete = ON",
    "wal_autocheckpoint = 0",  # see storage/checkpoints.py
)
_POSTGRESQL_CONNECTION = {
    "connect_timeout": "2",
    "tcp_user_timeout": "10000",  # ms
    "keepalives_idle": "10",
    "application_name": "ownhand",
    "client_encoding": "UTF8",
}
POSTGRESQL_SESSION = (
    f"SET lock_timeout = '{WAIT_SECONDS}s'",
    "SET default_transaction_isolation = 'read committed'",  # a writer must see what it waited for
    # Every query is written for an index. The planner would scan a table that has outgrown its statistics.
    "SET enable_seqscan = off",
    "SET enable_bitmapscan = off",
    "SET jit = off",  # which the penalty for an unavoidable scan would set off
    "SET idle_in_transaction_session_timeout = '60s'",  # frees the locks of a replica that froze
    "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'",
)


class Database:
    def __init__(self, url: URL) -> None:
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.engine = _sqlite_engine(url) if self.is_sqlite else _postgresql_engine(url)
        self.turn = Turn()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A transaction that sees one state of the database throughout."""
        with self._transaction("BEGIN" if self.is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ") as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that is on disk when the block ends, or undone if it raises."""
        with (
            self.turn.in_line(WAIT_SECONDS) if self.is_sqlite else nullcontext(),
            self._transaction("BEGIN IMMEDIATE" if self.is_sqlite else "BEGIN") as connection,
        ):
            yield connection

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """A connection on which each statement commits by itself."""
        try:
            with self.engine.connect() as connection:
                yield connection
        except exc.DBAPIError as error:
            ours = isinstance(error, exc.IntegrityError | exc.ProgrammingError | exc.DataError)
            if ours and getattr(error.orig, "sqlstate", None) != _INSUFFICIENT_PRIVILEGE:
                raise
            raise unavailable(error.orig) from None
        except exc.TimeoutError:
            raise Unavailable("The database is busy.") from None

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        with self.connect() as connection:  # leaving it rolls back whatever is open
            connection.exec_driver_sql(begin)
            yield connection
            connection.commit()

    def own_cursor(self) -> sqlite3.Cursor:
        """Give a cursor on a SQLite connection that leaves the pool for good."""
        pooled = self.engine.raw_connection()
        pooled.detach()
        return pooled.cursor()  # type: ignore[return-value]

    def file_lock(self) -> FileLock:
        """Give a lock on upkeep of the SQLite file, which holds against other threads and processes alike."""
        return FileLock(f"{self.engine.url.database}.lock", mode=0o600)

    def lock_table(self, connection: Connection, name: str, *, from_readers: bool) -> None:
        """Keep other writing transactions out of a table until this one ends. In SQLite every writer does."""
        if not self.is_sqlite:
            connection.exec_driver_sql(f"LOCK TABLE {name} IN {'ACCESS ' if from_readers else ''}EXCLUSIVE MODE")

    def close(self) -> None:
        self.engine.dispose()


async def in_time(work: Awaitable[T]) -> T:
    try:
        async with asyncio.timeout(DEADLINE_SECONDS):
            return await work
    except TimeoutError:
        raise Unavailable(NO_ANSWER) from None


def unavailable(error: BaseException | None) -> Unavailable:
    """Only the first line is kept: the drivers put the values of a row in the later ones."""
    cause = str(error).partition("\n")[0]
    return Unavailable(f"The database can't be used: {cause}")


def insert_on(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that takes ON CONFLICT, which both databases spell alike."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def _engine(url: URL, on_connect: tuple[str, ...], **options: Any) -> Engine:
    engine = create_engine(
        url,
        isolation_level="AUTOCOMMIT",  # transactions begin by our own statement, which says what they lock
        hide_parameters=True,
        pool_size=POOL_SIZE,
        pool_timeout=WAIT_SECONDS,
        **options,
    )

    @event.listens_for(engine, "connect")
    def set_up(connection: sqlite3.Connection, _record: object) -> None:
        for statement in on_connect:
            connection.execute(statement)
        connection.commit()

    return engine


def _sqlite_engine(url: URL) -> Engine:
    pragmas = tuple(f"PRAGMA {pragma}" for pragma in _SQLITE_PRAGMAS)
    return _engine(url, pragmas, max_overflow=-1, connect_args={"timeout": WAIT_SECONDS})


def _postgresql_engine(url: URL) -> Engine:
    url = url.set(drivername="postgresql+psycopg", query={**_POSTGRESQL_CONNECTION, **url.query})
    return _engine(url, POSTGRESQL_SESSION, max_overflow=POOL_SIZE, pool_pre_ping=True)
