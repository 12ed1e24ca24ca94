"""The reads and writes of a verify."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Table, bindparam, delete, insert, literal_column, select, update

from ownhand.storage.direct import Direct, Statement, Transaction
from ownhand.storage.tables import attempt_samples, attempts, collections, parts, profiles, replies, users

SEEN_WITHIN_SECONDS = 3600


class SealedProfile(NamedTuple):
    template_version: int
    samples_needed: int
    parts: dict[str, bytes]


class Claim(NamedTuple):
    """What is stored about the user that a sample claims to be from."""

    collection_id: int
    definition: str
    user_id: int | None
    profiles: dict[str, SealedProfile]


@dataclass(slots=True)
class Standing:
    """The columns of a user that attempts change."""

    id: int
    rejects: int
    rejected_at: float | None
    sealed: bytes | None
    seen_at: float


class ReplyKey(NamedTuple):
    user_id: int
    key: str


class NewRows(NamedTuple):
    attempts: list[dict[str, Any]]
    samples: list[dict[str, Any]]
    replies: list[dict[str, Any]]


def _insert(table: Table, *without: str) -> Statement:
    return Statement(insert(table).values({c.name: bindparam(c.name) for c in table.c if c.name not in without}))


def _update_user(*names: str) -> Statement:
    return Statement(update(users).where(users.c.id == bindparam("user")).values({n: bindparam(n) for n in names}))


_CLAIM = Statement(
    select(
        collections.c.id,
        collections.c.definition,
        users.c.id,
        parts.c.profile,
        profiles.c.template_version,
        profiles.c.samples_needed,
        parts.c.part,
        parts.c.sealed,
    )
    .select_from(collections)
    .outerjoin(users, (users.c.collection_id == collections.c.id) & (users.c.name == bindparam("user")))
    .outerjoin(
        parts,
        (parts.c.user_id == users.c.id) & parts.c.part.in_([literal_column("'template'"), literal_column("'traces'")]),
    )
    .outerjoin(profiles, (profiles.c.user_id == parts.c.user_id) & (profiles.c.name == parts.c.profile))
    .where(collections.c.name == bindparam("collection"))
)
_EXISTS = Statement(select(users.c.id).where(users.c.id == bindparam("user")))
_LOCK_USER = Statement(
    select(users.c.id, users.c.rejects, users.c.rejected_at, users.c.sealed, users.c.seen_at)
    .where(users.c.id == bindparam("user"))
    .with_for_update(key_share=True, skip_locked=True)
)
_THIS_REPLY = (replies.c.user_id == bindparam("user_id")) & (replies.c.key == bindparam("key"))
_FIND_REPLY = Statement(select(replies.c.sealed, replies.c.created_at).where(_THIS_REPLY))
_DELETE_REPLY = Statement(delete(replies).where(_THIS_REPLY))
_INSERT_REPLY = _insert(replies)
_INSERT_ATTEMPT = _insert(attempts, "confirmed_at")
_INSERT_SAMPLE = _insert(attempt_samples)
_UPDATE_STANDING = _update_user("rejects", "rejected_at", "sealed")
_UPDATE_SEEN = _update_user("seen_at")


async def look_up(direct: Direct, collection: str, user: str) -> Claim | None:
    rows = await direct.read(_CLAIM, {"collection": collection, "user": user})
    if not rows:
        return None
    found: dict[str, SealedProfile] = {}
    for _, _, _, profile, version, needed, part, sealed in rows:
        if version is not None:
            found.setdefault(profile, SealedProfile(version, needed, {})).parts[part] = sealed
    collection_id, definition, user_id = rows[0][:3]
    return Claim(collection_id, definition, user_id, found)


async def lock_users(transaction: Transaction, user_ids: Iterable[int]) -> dict[int, Standing]:
    """Leave out a user who is erased, or locked by another transaction: waiting for one would hold up the rest."""
    found = await transaction.read_each(_LOCK_USER, [{"user": one} for one in user_ids])
    return {row[0]: Standing(*row) for rows in found for row in rows}


async def existing(transaction: Transaction, user_ids: Iterable[int]) -> set[int]:
    found = await transaction.read_each(_EXISTS, [{"user": one} for one in user_ids])
    return {row[0] for rows in found for row in rows}


async def replies_since(transaction: Transaction, keys: list[ReplyKey], since: float) -> dict[ReplyKey, bytes]:
    """Give the sealed replies under these keys, and delete older ones to make room."""
    found = await transaction.read_each(_FIND_REPLY, [key._asdict() for key in keys])
    kept = {key: rows[0] for key, rows in zip(keys, found, strict=True) if rows}
    await transaction.write_each(_DELETE_REPLY, [key._asdict() for key, (_, at) in kept.items() if at <= since])
    return {key: sealed for key, (sealed, at) in kept.items() if at > since}


async def write(transaction: Transaction, new: NewRows, standings: Iterable[Standing], now: float) -> None:
    changed, returned = [], []
    for one in standings:
        changed.append({"user": one.id, "rejects": one.rejects, "rejected_at": one.rejected_at, "sealed": one.sealed})
        if one.seen_at < now - SEEN_WITHIN_SECONDS:
            returned.append({"user": one.id, "seen_at": now})
    await transaction.write_each(_INSERT_ATTEMPT, new.attempts)
    await transaction.write_each(_INSERT_SAMPLE, new.samples)
    await transaction.write_each(_INSERT_REPLY, new.replies)
    await transaction.write_each(_UPDATE_STANDING, changed)
    await transaction.write_each(_UPDATE_SEEN, returned)
