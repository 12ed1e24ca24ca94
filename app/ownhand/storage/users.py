"""Rows of users."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from ownhand.storage.database import Record
from ownhand.storage.sealing import Owner
from ownhand.storage.tables import attempt_samples, attempts, collections, users

_LAST_CHARACTER = "\U0010ffff"
_STATE = [column for column in users.c if column.name != "sealed"]
_FIND = select(*_STATE).where(users.c.collection_id == bindparam("collection"), users.c.name == bindparam("name"))
_LOCK = _FIND.with_for_update(key_share=True)
_BY_ID = select(*_STATE).where(users.c.id == bindparam("this"))
_ADD = insert(users)
_COUNT_IN = (
    update(collections)
    .where(collections.c.id == bindparam("this"))
    .values(users=collections.c.users + bindparam("more"))
)
_CHANGE = update(users).where(users.c.id == bindparam("this"))


def find(connection: Connection, collection_id: int, name: str, *, lock: bool = False) -> Record | None:
    return connection.execute(_LOCK if lock else _FIND, {"collection": collection_id, "name": name}).first()


def by_id(connection: Connection, user_id: int) -> Record | None:
    return connection.execute(_BY_ID, {"this": user_id}).first()


def owner_of(user: Record) -> Owner:
    return Owner(user.collection_id, user.id, user.name)


def recent_of(connection: Connection, user_id: int) -> bytes | None:
    sealed: bytes | None = connection.scalar(select(users.c.sealed).where(users.c.id == user_id))
    return sealed


def page(connection: Connection, collection_id: int, prefix: str, after: str | None, limit: int) -> list[Record]:
    start = users.c.name > after if after is not None and after >= prefix else users.c.name >= prefix
    query = select(*_STATE).where(users.c.collection_id == collection_id, start)
    if prefix:
        query = query.where(users.c.name <= prefix + _LAST_CHARACTER * 255)
    return list(connection.execute(query.order_by(users.c.name).limit(limit)))


def ids(connection: Connection, collection_id: int, limit: int) -> list[int]:
    return list(connection.scalars(select(users.c.id).where(users.c.collection_id == collection_id).limit(limit)))


def lock_idle(connection: Connection, collection_id: int, unseen_since: float, limit: int) -> list[int]:
    """One who is locked is being verified just now, and so isn't idle."""
    query = select(users.c.id).where(users.c.collection_id == collection_id, users.c.seen_at < unseen_since)
    return list(connection.scalars(query.limit(limit).with_for_update(skip_locked=True)))


def count(connection: Connection) -> int:
    return int(connection.scalar(select(func.sum(collections.c.users))) or 0)


def add(connection: Connection, owner: Owner, now: float) -> None:
    connection.execute(_ADD, {**owner._asdict(), "created_at": now, "seen_at": now, "rejects": 0})
    connection.execute(_COUNT_IN, {"this": owner.collection_id, "more": 1})


def change(connection: Connection, user_id: int, **columns: Any) -> None:
    connection.execute(_CHANGE, {"this": user_id, **columns})


def clear_lockout(connection: Connection, user_id: int) -> None:
    change(connection, user_id, rejects=0, rejected_at=None)


def remove(connection: Connection, collection_id: int, user_ids: Sequence[int]) -> None:
    """Delete users and all that is theirs."""
    # Once they are locked, no verify can add an attempt that the next statement would miss.
    connection.execute(select(users.c.id).where(users.c.id.in_(user_ids)).order_by(users.c.id).with_for_update())
    theirs = select(attempts.c.id).where(attempts.c.user_id.in_(user_ids))
    connection.execute(delete(attempt_samples).where(attempt_samples.c.attempt_id.in_(theirs)))
    removed = connection.execute(delete(users).where(users.c.id.in_(user_ids))).rowcount
    connection.execute(_COUNT_IN, {"this": collection_id, "more": -removed})
