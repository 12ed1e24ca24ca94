"""The training queue, which all replicas share. It is three columns of `profiles`.

Taking a job only postpones it by a lease, so a crash loses nothing. Queuing gives a profile a new ticket,
and a trainer clears only the ticket that it took, so a request that comes during training isn't lost either.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, case, func, select, update

from ownhand.storage.profiles import this
from ownhand.storage.tables import new_id, profiles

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


def add(connection: Connection, user_id: int, profile: str, priority: Priority, due_at: float) -> None:
    _add(connection, this(user_id, profile), priority, due_at)


def add_users(connection: Connection, user_ids: Sequence[int], due_at: float, older_than: int | None = None) -> int:
    """Queue these users' templates, or only those of a population version below `older_than`."""
    which = profiles.c.user_id.in_(user_ids) & profiles.c.population_version.is_not(None)
    if older_than is not None:
        which &= (profiles.c.population_version < older_than) | _QUEUED
    return _add(connection, which, Priority.RENEW, due_at)


def add_outgrown(connection: Connection, collection_id: int, smaller_than: int, due_at: float) -> None:
    which = (profiles.c.collection_id == collection_id) & (profiles.c.population_size < smaller_than)
    _add(connection, which & ~_QUEUED, Priority.GROW, due_at)


def _add(connection: Connection, which: ColumnElement[bool], priority: Priority, due_at: float) -> int:
    more_urgent = case((profiles.c.priority < int(priority), profiles.c.priority), else_=int(priority))
    sooner = case((profiles.c.due_at < due_at, profiles.c.due_at), else_=due_at)
    queued = update(profiles).where(which).values(priority=more_urgent, due_at=sooner, ticket=new_id())
    return connection.execute(queued).rowcount


def next_due(connection: Connection, now: float, lowest: Priority, *, lock: bool = False) -> Job | None:
    query = (
        select(profiles.c.user_id, profiles.c.name, profiles.c.priority, profiles.c.ticket)
        .where(_QUEUED, profiles.c.priority <= int(lowest), profiles.c.due_at <= now)
        .order_by(profiles.c.priority, profiles.c.due_at)
        .limit(1)
    )
    row = connection.execute(query.with_for_update(skip_locked=True) if lock else query).first()
    return None if row is None else Job(*row)


def take(connection: Connection, now: float, lowest: Priority) -> Job | None:
    if job := next_due(connection, now, lowest, lock=True):
        connection.execute(update(profiles).where(this(job.user_id, job.profile)).values(due_at=now + LEASE_SECONDS))
    return job


def release(connection: Connection, job: Job, now: float) -> None:
    """End a job's lease early."""
    connection.execute(update(profiles).where(this(job.user_id, job.profile), _QUEUED).values(due_at=now))


def finish(connection: Connection, user_id: int, profile: str, ticket: int) -> None:
    done = update(profiles).where(this(user_id, profile), profiles.c.ticket == ticket)
    connection.execute(done.values(priority=None, due_at=None, ticket=None))


def lengths(connection: Connection) -> dict[int, int]:
    """Count the profiles that are queued or in training, by collection."""
    # The unindexed expression keeps SQLite from scanning a whole collection for the sake of the grouping.
    collection = (profiles.c.collection_id + 0).label("collection")
    query = select(collection, func.count()).where(_QUEUED).group_by("collection")
    return {collection_id: count for collection_id, count in connection.execute(query)}  # noqa: C416
