"""The reads and writes of a verify."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Table, any_, bindparam, delete, insert, literal_column, select, update

from ownhand.storage.direct import Direct, Statement
from ownhand.storage.store import Store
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
_STANDINGS = select(users.c.id, users.c.rejects, users.c.rejected_at, users.c.sealed, users.c.seen_at)
_READ_USER = Statement(_STANDINGS.where(users.c.id == bindparam("user")))
_LOCK_USERS = Statement(
    _STANDINGS.where(users.c.id == any_(bindparam("users"))).with_for_update(key_share=True, skip_locked=True)
)
_THIS_REPLY = (replies.c.user_id == bindparam("user_id")) & (replies.c.key == bindparam("key"))
_FIND_REPLY = Statement(select(replies.c.sealed).where(_THIS_REPLY, replies.c.created_at > bindparam("since")))
_DELETE_REPLY = Statement(delete(replies).where(_THIS_REPLY))
_INSERT_REPLY = _insert(replies)
_INSERT_ATTEMPT = _insert(attempts, "confirmed_at")
_INSERT_SAMPLE = _insert(attempt_samples)
_UPDATE_STANDING = _update_user("rejects", "rejected_at", "sealed")
_UPDATE_SEEN = _update_user("seen_at")


def look_up(store: Store, collection: str, user: str) -> Claim | None:
    rows = store.direct.rows(_CLAIM, {"collection": collection, "user": user})
    if not rows:
        return None
    found: dict[str, SealedProfile] = {}
    for _, _, _, profile, version, needed, part, sealed in rows:
        if version is not None:
            found.setdefault(profile, SealedProfile(version, needed, {})).parts[part] = sealed
    collection_id, definition, user_id = rows[0][:3]
    return Claim(collection_id, definition, user_id, found)


def lock_users(direct: Direct, user_ids: Iterable[int]) -> dict[int, Standing]:
    """Leave out a user who is erased, or locked by another transaction: waiting for one would hold up the rest."""
    if direct.is_sqlite:  # the transaction has locked everything
        rows = [row for one in user_ids for row in direct.rows(_READ_USER, {"user": one})]
    else:
        rows = direct.rows(_LOCK_USERS, {"users": list(user_ids)})
    return {row[0]: Standing(*row) for row in rows}


def exists(direct: Direct, user_id: int) -> bool:
    return bool(direct.rows(_READ_USER, {"user": user_id}))


def find_reply(direct: Direct, user_id: int, key: str, since: float) -> bytes | None:
    rows = direct.rows(_FIND_REPLY, {"user_id": user_id, "key": key, "since": since})
    return rows[0][0] if rows else None


def keep_reply(direct: Direct, user_id: int, key: str, sealed: bytes, now: float) -> None:
    row = {"user_id": user_id, "key": key, "sealed": sealed, "created_at": now}
    direct.run_many(_DELETE_REPLY, [row])
    direct.run_many(_INSERT_REPLY, [row])


def write(
    direct: Direct,
    records: list[Mapping[str, Any]],
    samples: list[Mapping[str, Any]],
    standings: Iterable[Standing],
    now: float,
) -> None:
    changed, returned = [], []
    for one in standings:
        changed.append({"user": one.id, "rejects": one.rejects, "rejected_at": one.rejected_at, "sealed": one.sealed})
        if one.seen_at < now - SEEN_WITHIN_SECONDS:
            returned.append({"user": one.id, "seen_at": now})
    for statement, rows in (
        (_INSERT_ATTEMPT, records),
        (_INSERT_SAMPLE, samples),
        (_UPDATE_STANDING, changed),
        (_UPDATE_SEEN, returned),
    ):
        if rows:
            direct.run_many(statement, rows)
