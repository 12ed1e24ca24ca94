"""What a batch of verifies locks and writes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import bindparam, delete, insert, select, update

from ownhand.storage.driver import Statement, Transaction, among
from ownhand.storage.rows import outbox
from ownhand.storage.rows.outbox import NewEvent
from ownhand.storage.rows.tables import (
    Attempt,
    AttemptSample,
    AuditEntry,
    Reply,
    Row,
    User,
    Watch,
)

SEEN_WITHIN_SECONDS = 3600


@dataclass(slots=True)
class LockedUser:
    """The columns of a user that attempts change."""

    id: int
    rejects: int
    rejected_at: float | None
    watch_misses: int
    watch_missed_at: float | None
    sealed: bytes | None
    seen_at: float


class NewAttempt(NamedTuple):
    collection_id: int
    id: str
    user_id: int
    profile: str
    reference: str | None
    fault: str | None
    scored_on: str | None
    decision: str
    reason: str | None
    detail: str | None
    score: float | None
    threshold: float
    calibrated: bool
    template_version: int | None


class WatchRow(NamedTuple):
    user_id: int
    key: str
    expires_at: float
    sealed: bytes
    attempt_id: str | None


class NewRows(NamedTuple):
    attempts: list[NewAttempt]
    samples: list[tuple[str, int, bytes]]
    replies: list[tuple[int, str, float, bytes]]
    audit: list[tuple[str, str, str, str, int, str]]
    events: list[NewEvent]


def _insert(table: type[Row], columns: Sequence[str]) -> Statement:
    return Statement(insert(table).values({name: bindparam(name) for name in columns}), *columns)


def _update_user(*columns: str) -> Statement:
    return Statement(update(User).where(_THIS_USER).values({n: bindparam(n) for n in columns}), "user", *columns)


_THIS_USER = User.id == bindparam("user")
_THIS_REPLY = (Reply.user_id == bindparam("user")) & (Reply.key == bindparam("key"))
_EXISTS = Statement(select(User.id).where(among(User.id, "users")), "users")
_CHANGING = User.rejects, User.rejected_at, User.watch_misses, User.watch_missed_at, User.sealed
_LOCK_USERS = Statement(
    select(User.id, *_CHANGING, User.seen_at)
    .where(among(User.id, "users"))
    .with_for_update(key_share=True, skip_locked=True),
    "users",
)
_THIS_WATCH = (Watch.user_id == bindparam("user")) & (Watch.key == bindparam("key"))
_LOCK_WATCH = Statement(select(Watch).where(_THIS_WATCH).with_for_update(), "user", "key")
_DELETE_WATCH = Statement(delete(Watch).where(_THIS_WATCH), "user", "key")
_INSERT_WATCH = _insert(Watch, WatchRow._fields)
_FIND_REPLY = Statement(select(Reply.sealed, Reply.created_at).where(_THIS_REPLY), "user", "key")
_DELETE_REPLY = Statement(delete(Reply).where(_THIS_REPLY), "user", "key")
_INSERT_REPLY = _insert(Reply, Reply.__table__.columns.keys())
_INSERT_ATTEMPT = _insert(Attempt, NewAttempt._fields)
_INSERT_SAMPLE = _insert(AttemptSample, AttemptSample.__table__.columns.keys())
_INSERT_AUDIT = _insert(AuditEntry, AuditEntry.__table__.columns.keys())
_UPDATE_USER = _update_user(*(column.key for column in _CHANGING))
_UPDATE_SEEN = _update_user(User.seen_at.key)


async def lock_users(transaction: Transaction, user_ids: Iterable[int]) -> dict[int, LockedUser]:
    """Leave out a user who is erased, or locked by another transaction: waiting for one would hold up the rest."""
    return {row[0]: LockedUser(*row) for row in await transaction.read_among(_LOCK_USERS, [*user_ids])}


async def existing(transaction: Transaction, user_ids: Iterable[int]) -> set[int]:
    return {row[0] for row in await transaction.read_among(_EXISTS, [*user_ids])}


async def lock_watches(transaction: Transaction, keys: Sequence[tuple[int, str]]) -> dict[tuple[int, str], WatchRow]:
    return {row[:2]: WatchRow(*row) for rows in await transaction.read_each(_LOCK_WATCH, keys) for row in rows}


async def replies_since(
    transaction: Transaction, keys: Sequence[tuple[int, str]], since: float
) -> dict[tuple[int, str], bytes]:
    """Give the sealed replies under these user ids and keys, and delete older ones to make room."""
    found = await transaction.read_each(_FIND_REPLY, keys)
    kept = {key: rows[0] for key, rows in zip(keys, found, strict=True) if rows}
    await transaction.write_each(_DELETE_REPLY, [key for key, (_, at) in kept.items() if at <= since])
    return {key: sealed for key, (sealed, at) in kept.items() if at > since}


async def write(
    transaction: Transaction, new: NewRows, users: Sequence[LockedUser], watches: Sequence[WatchRow], now: float
) -> None:
    await transaction.write_each(_INSERT_ATTEMPT, new.attempts)
    await transaction.write_each(_INSERT_SAMPLE, new.samples)
    await transaction.write_each(_INSERT_REPLY, new.replies)
    await transaction.write_each(_INSERT_AUDIT, new.audit)
    await transaction.write_each(_DELETE_WATCH, [watch[:2] for watch in watches])
    await transaction.write_each(_INSERT_WATCH, watches)
    await outbox.add_by_driver(transaction, new.events)
    await transaction.write_each(
        _UPDATE_USER,
        [(one.id, one.rejects, one.rejected_at, one.watch_misses, one.watch_missed_at, one.sealed) for one in users],
    )
    returned = [(one.id, now) for one in users if one.seen_at < now - SEEN_WITHIN_SECONDS]
    await transaction.write_each(_UPDATE_SEEN, returned)
