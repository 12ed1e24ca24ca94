"""What the verify path asks of either database."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, Protocol, TypeAlias, TypeVar

from sqlalchemy import ClauseElement
from sqlalchemy.dialects import postgresql, sqlite

T = TypeVar("T")
Values: TypeAlias = Mapping[str, Any]
Rows: TypeAlias = list[Any]


class Statement:
    """A Core statement whose parameters are all named `bindparam`s of plain types."""

    def __init__(self, clause: ClauseElement) -> None:
        self.sqlite = str(clause.compile(dialect=sqlite.dialect(paramstyle="named")))
        self.postgresql = str(clause.compile(dialect=postgresql.psycopg.dialect()))  # type: ignore[no-untyped-call]


class Transaction(Protocol):
    async def read_each(self, statement: Statement, each: Sequence[Values]) -> list[Rows]:
        """Run a query once for each set of values."""

    async def write_each(self, statement: Statement, each: Sequence[Values]) -> None:
        """Run a change once for each set of values. A failure may show only at the commit."""


class Direct(Protocol):
    async def read(self, statement: Statement, values: Values) -> Rows:
        """Run one indexed query, which sees all that was committed before this call."""

    async def transact(self, work: Callable[[Transaction], Awaitable[T]], *, alone: bool) -> T:
        """Give what `work` gave, once its changes are on disk. Make one call at a time.

        `work` may be run again, if nothing of its first run was stored. `alone` says that the event loop is idle.
        """

    async def close(self) -> None: ...
