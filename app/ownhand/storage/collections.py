"""Rows of collections. A transaction that locks both a collection and a user locks the collection first."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, bindparam, delete, select, update

from ownhand.storage.database import Record, insert_on
from ownhand.storage.tables import collections, new_id

_FIND = select(collections).where(collections.c.name == bindparam("name"))
_LOCK = _FIND.with_for_update(key_share=True)
_BY_ID = select(collections).where(collections.c.id == bindparam("this"))
_LOCK_BY_ID = _BY_ID.with_for_update(key_share=True)
_CHANGE = update(collections).where(collections.c.id == bindparam("this"))


def find(connection: Connection, name: str, *, lock: bool = False) -> Record | None:
    return connection.execute(_LOCK if lock else _FIND, {"name": name}).first()


def by_id(connection: Connection, collection_id: int) -> Record | None:
    return connection.execute(_BY_ID, {"this": collection_id}).first()


def lock(connection: Connection, collection_id: int) -> None:
    connection.execute(_LOCK_BY_ID, {"this": collection_id})


def page(connection: Connection, after: str | None, limit: int | None, among: Collection[str] | None) -> list[Record]:
    query = select(collections).where(collections.c.name > (after or ""))
    if among is not None:
        query = query.where(collections.c.name.in_(among))
    return list(connection.execute(query.order_by(collections.c.name).limit(limit)))


def add(connection: Connection, name: str, definition: str, now: float) -> bool:
    """Give False if the name was taken meanwhile."""
    counts = {"users": 0, "population_version": 0, "departed_version": 0}
    row = insert_on(connection, collections).values(
        id=new_id(), name=name, definition=definition, created_at=now, **counts
    )
    return connection.scalar(row.on_conflict_do_nothing().returning(collections.c.id)) is not None


def change(connection: Connection, collection_id: int, **columns: Any) -> None:
    connection.execute(_CHANGE, {"this": collection_id, **columns})


def abandoned(connection: Connection) -> list[int]:
    """List the collections that have lost their name and are still to be emptied."""
    return list(connection.scalars(select(collections.c.id).where(collections.c.name.is_(None))))


def remove(connection: Connection, collection_id: int) -> None:
    connection.execute(delete(collections).where(collections.c.id == collection_id))
