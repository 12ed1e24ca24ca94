"""How a verify reaches the database: statements compiled once, and run from the event loop on the driver's connection.

Going through a thread, and SQLAlchemy's pool and result objects, would cost ten times what these statements do.
"""

import re
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from typing import Any, Protocol, TypeAlias

from sqlalchemy import ClauseElement, ColumnElement, Dialect, literal_column
from sqlalchemy.dialects.postgresql.base import PGDialect
from sqlalchemy.dialects.sqlite.base import SQLiteDialect
from sqlalchemy.orm import QueryableAttribute

Values: TypeAlias = tuple[Any, ...]
Rows: TypeAlias = list[Any]
Keys: TypeAlias = list[str] | list[int]


def among(column: QueryableAttribute[Any], parameter: str) -> ColumnElement[bool]:
    """Match any of a list of keys. Unlike with IN, the statement's text is the same however long the list is."""
    return column.bool_op("= ANY")(literal_column(f"(:{parameter})"))


class Statement:
    """A statement whose `bindparam`s take their values from a tuple, in the order of `parameters`."""

    def __init__(self, clause: ClauseElement, *parameters: str) -> None:
        def numbered(dialect: type[Dialect], sign: str) -> str:
            text = str(clause.compile(dialect=dialect(paramstyle="named")))  # type: ignore[call-arg]
            return re.sub(r":(\w+)", lambda name: f"{sign}{parameters.index(name[1]) + 1}", text)

        self.postgresql = numbered(PGDialect, "$")
        self.sqlite = re.sub(r"= ANY \((.+?)\)", r"IN (SELECT value FROM json_each(\1))", numbered(SQLiteDialect, "?"))


class Reader(Protocol):
    async def read_each(self, statement: Statement, each: Sequence[Values]) -> list[Rows]:
        """Run an indexed query once for each tuple of values. It sees all that was committed before this call."""

    async def read_among(self, statement: Statement, keys: Keys, *values: Any) -> Rows:
        """Run a query once, whose first parameter is the list for `among`."""


class Transaction(Reader, Protocol):
    async def write_each(self, statement: Statement, each: Sequence[Values]) -> None:
        """Run a change once for each tuple of values. A failure may show only at the commit."""


class Driver(Reader, Protocol):
    async def prefetch(self, statement: Statement, keys: Keys, *values: Any) -> None:
        """Run such a query only to bring its pages into memory, if they are likely to be on disk."""

    def transaction(self) -> AbstractAsyncContextManager[Transaction]:
        """Open a transaction, one at a time, that is on disk when the block ends."""

    async def close(self) -> None: ...
