"""The training queue, which all replicas share. It is three columns of `profiles`.

Taking a job only postpones it by a lease, so a crash loses nothing. Queuing gives a profile a new ticket,
and a trainer clears only the ticket that it took, so a request that comes during training isn't lost either.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, Double, Integer, Update, bindparam, case, func, select, update

from ownhand.storage.profiles import THIS
from ownhand.storage.tables import ID_SPACE, new_id, profiles

LEASE_SECONDS = 15  # a longer training may be done twice, and the second result is dropped

_QUEUED = profiles.c.due_at.is_not(None)


class Priority(IntEnum):
    LEARN = 0
    """The user's own samples changed."""
    RENEW = 1
    """Asked for, or someone in the template's population was erased."""
    GROW = 2
    """The collection has outgrown the template's population."""


class Job(NamedTuple):
    user_id: int
    profile: str
    priority: int
    ticket: int


def _adding(which: ColumnElement[bool]) -> Update:
    priority, due_at = bindparam("new_priority", type_=Integer), bindparam("new_due_at", type_=Double)
    more_urgent = case((profiles.c.priority < priority, profiles.c.priority), else_=priority)
    sooner = case((profiles.c.due_at < due_at, profiles.c.due_at), else_=due_at)
    return update(profiles).where(which).values(priority=more_urgent, due_at=sooner, ticket=bindparam("new_ticket"))


# These run while verifies wait for SQLite's lock, and building a statement takes longer than running it.
_ADD = _adding(THIS)
_ADD_USERS = _adding(
    profiles.c.user_id.in_(bindparam("users"))
    & ((profiles.c.population_version < bindparam("older_than")) | (_QUEUED & profiles.c.shape.is_not(None)))
)
_ADD_OUTGROWN = _adding(
    (profiles.c.collection_id == bindparam("collection")) & (profiles.c.population_size < bindparam("size")) & ~_QUEUED
)
_NEXT = (
    select(profiles.c.user_id, profiles.c.name, profiles.c.priority, profiles.c.ticket)
    .where(_QUEUED, profiles.c.priority <= bindparam("lowest"), profiles.c.due_at <= bindparam("now"))
    .order_by(profiles.c.priority, profiles.c.due_at)
    .limit(1)
)
_LOCK_NEXT = _NEXT.with_for_update(skip_locked=True)
_POSTPONE = update(profiles).where(THIS, _QUEUED)
_FINISH = (
    update(profiles)
    .where(THIS, profiles.c.ticket == bindparam("taken"))
    .values(priority=None, due_at=None, ticket=None)
)


def add(connection: Connection, user_id: int, profile: str, priority: Priority, due_at: float) -> None:
    _add(connection, _ADD, priority, due_at, user=user_id, profile=profile)


def add_users(connection: Connection, user_ids: Sequence[int], due_at: float, older_than: int = ID_SPACE - 1) -> int:
    """Queue these users' templates, or only those of a population version below `older_than`."""
    return _add(connection, _ADD_USERS, Priority.RENEW, due_at, users=user_ids, older_than=older_than)


def add_outgrown(connection: Connection, collection_id: int, smaller_than: int, due_at: float) -> None:
    _add(connection, _ADD_OUTGROWN, Priority.GROW, due_at, collection=collection_id, size=smaller_than)


def _add(connection: Connection, statement: Update, priority: Priority, due_at: float, **which: object) -> int:
    place = {"new_priority": int(priority), "new_due_at": due_at, "new_ticket": new_id()}
    return connection.execute(statement, which | place).rowcount


def next_due(connection: Connection, now: float, lowest: Priority, *, lock: bool = False) -> Job | None:
    row = connection.execute(_LOCK_NEXT if lock else _NEXT, {"lowest": int(lowest), "now": now}).first()
    return None if row is None else Job(*row)


def take(connection: Connection, now: float, lowest: Priority) -> Job | None:
    if job := next_due(connection, now, lowest, lock=True):
        set_due(connection, job, now + LEASE_SECONDS)
    return job


def set_due(connection: Connection, job: Job, due_at: float) -> None:
    connection.execute(_POSTPONE, {"user": job.user_id, "profile": job.profile, "due_at": due_at})


def finish(connection: Connection, user_id: int, profile: str, ticket: int) -> None:
    connection.execute(_FINISH, {"user": user_id, "profile": profile, "taken": ticket})


def lengths(connection: Connection) -> dict[int, int]:
    """Count the profiles that are queued or in training, by collection."""
    # The unindexed expression keeps SQLite from scanning a whole collection for the sake of the grouping.
    collection = (profiles.c.collection_id + 0).label("collection")
    query = select(collection, func.count()).where(_QUEUED).group_by("collection")
    return {collection_id: count for collection_id, count in connection.execute(query)}  # noqa: C416
