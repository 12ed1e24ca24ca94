"""Counts of attempts, for a collection's statistics."""

from sqlalchemy import ColumnElement, Connection, Integer, case, cast, func, literal_column, select

from ownhand.storage.database import Record
from ownhand.storage.tables import attempts
from ownhand.storage.time_ids import first_at, time_of


def start_of_latest(connection: Connection, collection_id: int, since: float, until: float, most: int) -> float:
    """Give `since`, or the later time from which there are only `most` attempts."""
    query = select(attempts.c.id).where(_between(collection_id, since, until)).order_by(attempts.c.id.desc())
    found = connection.scalar(query.offset(most - 1).limit(1))
    return since if found is None else time_of(found)


def count(connection: Connection, collection_id: int, since: float, until: float, bins_per_point: int) -> list[Record]:
    """Count by decision, reason, whether confirmed, and the bin of the score."""
    scaled = attempts.c.score * bins_per_point
    # SQLite's cast drops the fraction, and PostgreSQL's rounds it.
    score_bin = cast(scaled if connection.dialect.name == "sqlite" else func.floor(scaled), Integer)
    confirmed = case((attempts.c.confirmed_at.is_(None), 0), else_=1)
    query = select(
        attempts.c.decision,
        attempts.c.reason,
        confirmed.label("confirmed"),
        score_bin.label("score_bin"),
        func.count().label("attempts"),
    ).where(_between(collection_id, since, until))
    return list(connection.execute(query.group_by(*(literal_column(str(n)) for n in (1, 2, 3, 4)))))


def count_turned(
    connection: Connection, collection_id: int, since: float, until: float, threshold: float
) -> tuple[int, int]:
    """Count the accepts that `threshold` would have rejected, and the mismatches that it would have accepted."""
    lost = func.count().filter(attempts.c.decision == "accept", attempts.c.score < threshold)
    gained = func.count().filter(attempts.c.reason == "mismatch", attempts.c.score >= threshold)
    row = connection.execute(select(lost, gained).where(_between(collection_id, since, until))).one()
    return row[0], row[1]


def _between(collection_id: int, since: float, until: float) -> ColumnElement[bool]:
    in_time = (attempts.c.id >= first_at(since)) & (attempts.c.id < first_at(until))
    return (attempts.c.collection_id == collection_id) & in_time
