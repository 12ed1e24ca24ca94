"""The list of what was erased. It holds random ids only."""

from collections.abc import Sequence

from sqlalchemy import Connection, false, select, true, update

from ownhand.storage.database import Record, insert_on
from ownhand.storage.tables import collections, erasures, users


def record(connection: Connection, collection_id: int | None, ids: Sequence[int], now: float, *, settled: bool) -> None:
    rows = [
        {"id": one, "collection_id": collection_id, "erased_at": now, "settled": settled, "wiped": settled}
        for one in ids
    ]
    row = insert_on(connection, erasures)
    again = {"collection_id": row.excluded.collection_id, "settled": False, "wiped": False}
    connection.execute(row.on_conflict_do_update(index_elements=["id"], set_=again, where=~row.excluded.settled), rows)


def unsettled(connection: Connection, limit: int) -> list[Record]:
    query = select(erasures).where(erasures.c.wiped == false(), erasures.c.settled == false())
    return list(connection.execute(query.limit(limit)))


def settle(connection: Connection, ids: Sequence[int]) -> None:
    connection.execute(update(erasures).where(erasures.c.id.in_(ids)).values(settled=True))


def unwiped(connection: Connection, limit: int) -> list[int]:
    query = select(erasures.c.id).where(erasures.c.wiped == false(), erasures.c.settled == true())
    return list(connection.scalars(query.limit(limit)))


def mark_wiped(connection: Connection, ids: Sequence[int]) -> None:
    connection.execute(update(erasures).where(erasures.c.id.in_(ids)).values(wiped=True))


def every_id(connection: Connection) -> list[int]:
    return list(connection.scalars(select(erasures.c.id).order_by(erasures.c.erased_at)))


def spelt(erased_id: int) -> str:
    """Give an id as lists and logs show it."""
    return f"{erased_id:016x}"


def users_still_here(connection: Connection) -> list[Record]:
    query = select(users.c.collection_id, users.c.id).join(erasures, erasures.c.id == users.c.id)
    return list(connection.execute(query.order_by(users.c.collection_id)))


def collections_still_here(connection: Connection) -> list[int]:
    return list(connection.scalars(select(collections.c.id).join(erasures, erasures.c.id == collections.c.id)))
