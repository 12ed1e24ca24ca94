"""Encrypting stored values again, under the first master key."""

from collections import Counter
from collections.abc import Callable

from sqlalchemy import ColumnElement, Connection, Table, bindparam, func, select, update

from ownhand.errors import OwnhandError
from ownhand.storage import places
from ownhand.storage.database import Record
from ownhand.storage.sealing import FORMAT, HEADER_BYTES, KeyRing, Owner
from ownhand.storage.tables import attempt_samples, attempts, parts, replies, users


def lock_users_after(connection: Connection, after: int, limit: int) -> list[Owner]:
    query = select(users.c.collection_id, users.c.id, users.c.name).where(users.c.id > after).order_by(users.c.id)
    return [Owner(*row) for row in connection.execute(query.limit(limit).with_for_update(key_share=True))]


def reseal(connection: Connection, ring: KeyRing, owners: list[Owner]) -> Counter[str]:
    """Count the locked users' values that were `resealed`, and those too `damaged` to be."""
    vaults = {owner.id: ring.vault(owner) for owner in owners}
    oldest_sample = select(func.min(attempt_samples.c.attempt_id)).correlate(None).scalar_subquery()
    latest_attempts = select(attempts.c.id).where(attempts.c.user_id.in_(vaults), attempts.c.id >= oldest_sample)
    holders: list[tuple[Table, ColumnElement[bool], Callable[[Record], tuple[int, str]]]] = [
        (users, users.c.id.in_(vaults), lambda row: (row.id, places.RECENT)),
        (parts, parts.c.user_id.in_(vaults), lambda row: (row.user_id, places.of_part(row.part, row.profile))),
        (replies, replies.c.user_id.in_(vaults), lambda row: (row.user_id, places.of_reply(row.key))),
        (
            attempt_samples,
            attempt_samples.c.attempt_id.in_(latest_attempts),
            lambda row: (row.user_id, places.of_sample(row.attempt_id)),
        ),
    ]
    counts = Counter[str]()
    for table, theirs, locate in holders:
        outdated = func.substr(table.c.sealed, 1, HEADER_BYTES) != FORMAT + ring.writing_id
        this = update(table).where(*(column == bindparam(f"at_{column.name}") for column in table.primary_key))
        changes = []
        for row in connection.execute(select(table).where(theirs, outdated)):
            user_id, place = locate(row)
            try:
                sealed = vaults[user_id].seal(place, vaults[user_id].open(place, row.sealed))
            except (OwnhandError, KeyError):
                counts["damaged"] += 1
            else:
                changes.append({f"at_{c.name}": row._mapping[c] for c in table.primary_key} | {"sealed": sealed})
        if changes:
            connection.execute(this, changes)
            counts["resealed"] += len(changes)
    return counts
