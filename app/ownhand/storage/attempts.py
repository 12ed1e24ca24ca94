"""Reading, confirming and expiring attempt records. storage/verifying.py writes them."""

from dataclasses import dataclass

from sqlalchemy import Connection, Table, delete, select, tuple_, update
from sqlalchemy.sql.elements import ColumnElement

from ownhand.storage.database import Record
from ownhand.storage.tables import attempt_samples, attempts, replies, users
from ownhand.storage.time_ids import first_at


@dataclass(frozen=True, slots=True)
class Filter:
    user_id: int | None = None
    decision: str | None = None
    reason: str | None = None
    reference: str | None = None
    since: float | None = None
    until: float | None = None


def page(
    connection: Connection, collection_id: int, wanted: Filter, before: str | None, limit: int | None
) -> list[Record]:
    """List attempts, newest first."""
    query = select(attempts, users.c.name.label("user")).join(users, users.c.id == attempts.c.user_id)
    if wanted.user_id is None:  # a user implies the collection, and naming both could pick the wrong index
        query = query.where(attempts.c.collection_id == collection_id)
    if wanted.reference is not None:  # as a plain condition, SQLite would prefer scanning in the order asked for
        same = attempts.alias()
        ids = select(same.c.id).where(same.c.collection_id == collection_id, same.c.reference == wanted.reference)
        query = query.where(attempts.c.id.in_(ids))
    for name in ("user_id", "decision", "reason"):
        if (value := getattr(wanted, name)) is not None:
            query = query.where(attempts.c[name] == value)
    if wanted.since is not None:
        query = query.where(attempts.c.id >= first_at(wanted.since))
    if ends := [end for end in (before, None if wanted.until is None else first_at(wanted.until)) if end]:
        query = query.where(attempts.c.id < min(ends))
    return list(connection.execute(query.order_by(attempts.c.id.desc()).limit(limit)))


def find(connection: Connection, collection_id: int, user_id: int, attempt_id: str) -> Record | None:
    """Give the attempt, with its sealed sample while that is kept."""
    query = select(attempts, attempt_samples.c.sealed).outerjoin(
        attempt_samples, attempt_samples.c.attempt_id == attempts.c.id
    )
    return connection.execute(query.where(_this(collection_id, attempt_id), attempts.c.user_id == user_id)).first()


def confirm(connection: Connection, collection_id: int, attempt_id: str, now: float) -> None:
    connection.execute(update(attempts).where(_this(collection_id, attempt_id)).values(confirmed_at=now))
    connection.execute(delete(attempt_samples).where(attempt_samples.c.attempt_id == attempt_id))


def samples_of(connection: Connection, user_id: int) -> list[Record]:
    theirs = select(attempts.c.id).where(attempts.c.user_id == user_id)
    return list(connection.execute(select(attempt_samples).where(attempt_samples.c.attempt_id.in_(theirs))))


def forget_samples(connection: Connection, user_id: int, profile: str | None) -> None:
    theirs = select(attempts.c.id).where(attempts.c.user_id == user_id)
    if profile is not None:
        theirs = theirs.where(attempts.c.profile == profile)
    connection.execute(delete(attempt_samples).where(attempt_samples.c.attempt_id.in_(theirs)))


def expire(connection: Connection, collection_id: int, before: float, limit: int) -> int:
    old = (attempts.c.collection_id == collection_id) & (attempts.c.id < first_at(before))
    ids = select(attempts.c.id).where(old).order_by(attempts.c.id).limit(limit)
    return connection.execute(delete(attempts).where(old, attempts.c.id.in_(ids))).rowcount


def expire_samples(connection: Connection, before: float, limit: int) -> int:
    return _delete_some(connection, attempt_samples, attempt_samples.c.attempt_id < first_at(before), limit)


def expire_replies(connection: Connection, before: float, limit: int) -> int:
    return _delete_some(connection, replies, replies.c.created_at < before, limit)


def _delete_some(connection: Connection, table: Table, which: ColumnElement[bool], limit: int) -> int:
    some = select(*table.primary_key).where(which).limit(limit)
    return connection.execute(delete(table).where(tuple_(*table.primary_key).in_(some), which)).rowcount


def _this(collection_id: int, attempt_id: str) -> ColumnElement[bool]:
    return (attempts.c.collection_id == collection_id) & (attempts.c.id == attempt_id)
