"""The record of administrative acts."""

import time

from sqlalchemy import Connection, insert, select

from ownhand.storage.database import Record
from ownhand.storage.tables import audit, users
from ownhand.storage.time_ids import time_id


def record(
    connection: Connection,
    actor: str,
    action: str,
    *,
    collection: str | None = None,
    user_id: int | None = None,
    detail: str | None = None,
) -> None:
    """Call it in the act's own transaction, so that neither exists without the other."""
    row = {"actor": actor, "action": action, "collection": collection, "user_id": user_id, "detail": detail}
    connection.execute(insert(audit).values(id=time_id(time.time()), **row))


def page(connection: Connection, before: str | None, limit: int) -> list[Record]:
    query = select(audit, users.c.name.label("user")).outerjoin(users, users.c.id == audit.c.user_id)
    if before:
        query = query.where(audit.c.id < before)
    return list(connection.execute(query.order_by(audit.c.id.desc()).limit(limit)))
