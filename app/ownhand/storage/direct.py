"""Statements of the verify path, compiled once and run on the driver's own connection.

Going through SQLAlchemy's pool and result objects costs ten times what these statements do.
"""

import sqlite3
from collections.abc import Iterable, Mapping
from typing import Any

from sqlalchemy import ClauseElement
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import SQLAlchemyError

from ownhand.storage.database import Database, unavailable
from ownhand.storage.errors import Unavailable


class Statement:
    """A Core statement whose parameters are all named `bindparam`s of plain types."""

    def __init__(self, clause: ClauseElement) -> None:
        self.sqlite = str(clause.compile(dialect=sqlite.dialect(paramstyle="named")))
        self.postgresql = str(clause.compile(dialect=postgresql.psycopg.dialect()))  # type: ignore[no-untyped-call]


class Direct:
    """One lasting connection, for one thread at a time."""

    def __init__(self, database: Database) -> None:
        self.is_sqlite = database.is_sqlite
        self._database = database
        self._failure = (database.engine.dialect.loaded_dbapi.Error, SQLAlchemyError)
        self._cursor: Any = None
        self._in_transaction = False

    def rows(self, statement: Statement, values: Mapping[str, Any]) -> list[Any]:
        return self._execute(self._text(statement), values)

    def run_many(self, statement: Statement, values: Iterable[Mapping[str, Any]]) -> None:
        """Call it within a transaction."""
        try:
            self._cursor.executemany(self._text(statement), values)
        except self._failure as error:
            raise unavailable(error) from None

    def _text(self, statement: Statement) -> str:
        return statement.sqlite if self.is_sqlite else statement.postgresql

    def _execute(self, text: str, values: Mapping[str, Any] | None = None) -> list[Any]:
        """A statement with no `values` gives no rows."""
        reused = self._cursor is not None
        try:
            if not reused:
                self._open()
            self._cursor.execute(text, values or {})
            found: list[Any] = self._cursor.fetchall() if values else []
        except self._failure as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY:
                raise _Busy("The database is busy.") from None
            self._drop()
            if reused and not self._in_transaction and not self.is_sqlite:
                return self._execute(text, values)  # the server may have restarted since this connection was made
            raise unavailable(error) from None
        return found

    def _open(self) -> None:
        pooled = self._database.engine.raw_connection()
        pooled.detach()
        options = {} if self.is_sqlite else {"binary": True}  # as text, sealed values would travel in hex
        self._cursor = pooled.cursor(**options)

    def _drop(self) -> None:
        cursor, self._cursor = self._cursor, None
        if cursor is not None:
            cursor.connection.close()


class DirectWriter(Direct):
    """After a `begin` that gave True, call `commit` or `abandon`. On SQLite only `commit` ever waits."""

    def begin(self) -> bool:
        """Give False if another writer has SQLite's one lock just now."""
        if self.is_sqlite and not self._database.turn.try_first():
            return False
        try:
            self._execute(self._database.begin_write)
            self._in_transaction = True
        except _Busy:
            pass
        finally:
            if not self._in_transaction:
                self._end()
        return self._in_transaction

    def commit(self) -> None:
        try:
            self._execute("COMMIT")
        except BaseException:
            self.abandon()
            raise
        self._end()

    def abandon(self) -> None:
        try:
            self._drop()  # which rolls back, whatever state a failure left
        finally:
            self._end()

    def _end(self) -> None:
        self._in_transaction = False
        if self.is_sqlite:
            self._database.turn.end()

    def _open(self) -> None:
        super()._open()
        if self.is_sqlite:
            self._cursor.execute("PRAGMA busy_timeout = 0")


class _Busy(Unavailable):
    pass
