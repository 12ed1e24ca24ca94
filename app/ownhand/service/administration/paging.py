"""Pages of a list. A cursor is the last item's sort key, so a page costs the same wherever it is."""

import base64
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Generic, NamedTuple, Self, TypeVar

from pydantic import BaseModel, Field

from ownhand.service.errors import invalid

T = TypeVar("T")
R = TypeVar("R")


class Page(BaseModel, Generic[T]):
    items: list[T]
    next_cursor: str | None = Field(description="Pass it as `cursor` for the next page. Null on the last.")


class Paging(NamedTuple):
    position: str | None
    limit: int

    @classmethod
    def of(cls, cursor: str | None, limit: int) -> Self:
        if not cursor:
            return cls(None, limit)
        with suppress(ValueError):
            position = base64.b64decode(cursor + "=" * (-len(cursor) % 4), "-_", validate=True).decode()
            if "\0" not in position:  # PostgreSQL refuses a NUL
                return cls(position, limit)
        raise invalid("cursor", "isn't one that this list gave.")

    @property
    def to_read(self) -> int:
        """One extra row is read, to find out whether there is a next page."""
        return self.limit + 1

    def cut(self, rows: Sequence[R], key: Callable[[R], str]) -> tuple[Sequence[R], str | None]:
        """Give the page's rows and the next cursor."""
        if len(rows) <= self.limit:
            return rows, None
        return rows[: self.limit], base64.urlsafe_b64encode(key(rows[self.limit - 1]).encode()).decode().rstrip("=")
