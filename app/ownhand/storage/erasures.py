"""The list of what was erased. It holds random ids only."""

from collections.abc import Sequence

from sqlalchemy import Connection, false, select, update

from ownhand.storage.database import Record, insert_on
from ownhand.storage.tables import erasures


def record(connection: Connection, collection_id: int, ids: Sequence[int], now: float, *, settled: bool) -> None:
    rows = [{"id": one, "collection_id": collection_id, "erased_at": now, "settled": settled} for one in ids]
    connection.execute(insert_on(connection, erasures).on_conflict_do_nothing(), rows)


def unsettled(connection: Connection, limit: int) -> list[Record]:
    query = select(erasures).where(erasures.c.settled == false()).order_by(erasures.c.erased_at)
    return list(connection.execute(query.limit(limit)))


def settle(connection: Connection, erased_id: int) -> None:
    connection.execute(update(erasures).where(erasures.c.id == erased_id).values(settled=True))
