"""Statements of the verify path, compiled once and run on the driver's own connection.

Going through SQLAlchemy's pool and result objects costs ten times what these statements do.
"""

import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from sqlalchemy import ClauseElement
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import SQLAlchemyError

from ownhand.storage.database import Database, unavailable


class Statement:
    """A Core statement whose parameters are all named `bindparam`s of plain types."""

    def __init__(self, clause: ClauseElement) -> None:
        self.sqlite = str(clause.compile(dialect=sqlite.dialect(paramstyle="named")))
        self.postgresql = str(clause.compile(dialect=postgresql.psycopg.dialect()))  # type: ignore[no-untyped-call]


class Direct(threading.local):
    """One lasting connection for each thread that uses it."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._failure = (database.engine.dialect.loaded_dbapi.Error, SQLAlchemyError)
        self._cursor: Any = None
        self._in_transaction = False

    def rows(self, statement: Statement, values: Mapping[str, Any]) -> list[Any]:
        found: list[Any] = self._execute(self._text(statement), values).fetchall()
        return found

    def run_many(self, statement: Statement, values: Iterable[Mapping[str, Any]]) -> None:
        try:
            self._cursor.executemany(self._text(statement), values)
        except self._failure as error:
            raise unavailable(error) from None

    @contextmanager
    def write(self) -> Iterator[None]:
        """A transaction that is on disk when the block ends."""
        with self._database.turn_to_write():
            self._execute(self._database.begin_write, {})
            self._in_transaction = True
            try:
                yield
                self._execute("COMMIT", {})
            except BaseException:
                self._drop()  # which rolls back, whatever state the failure left
                raise
            finally:
                self._in_transaction = False

    def _text(self, statement: Statement) -> str:
        return statement.sqlite if self._database.is_sqlite else statement.postgresql

    def _execute(self, text: str, values: Mapping[str, Any]) -> Any:
        reused = self._cursor is not None
        try:
            if not reused:
                self._open()
            return self._cursor.execute(text, values)
        except self._failure as error:
            self._drop()
            if reused and not self._in_transaction and not self._database.is_sqlite:
                return self._execute(text, values)  # the server may have restarted since this connection was made
            raise unavailable(error) from None

    def _open(self) -> None:
        pooled = self._database.engine.raw_connection()
        pooled.detach()
        self._cursor = pooled.cursor()

    def _drop(self) -> None:
        cursor, self._cursor = self._cursor, None
        if cursor is not None:
            cursor.connection.close()
