"""Counts of attempts, for a collection's statistics."""

from sqlalchemy import ColumnElement, Connection, Integer, case, cast, func, literal_column, select

from ownhand.storage.database import Record
from ownhand.storage.tables import attempts
from ownhand.storage.time_ids import first_at, time_of

_TICK = 1e-6  # seconds: the finest time that an id holds


def start_of_latest(connection: Connection, collection_id: int, since: float, until: float, most: int) -> float:
    """Give `since`, or the later time from which there are no more than `most` attempts."""
    query = select(attempts.c.id).where(_between(collection_id, since, until)).order_by(attempts.c.id.desc())
    first_left_out = connection.scalar(query.offset(most).limit(1))
    return since if first_left_out is None else time_of(first_left_out) + _TICK


def count(
    connection: Connection, collection_id: int, since: float, until: float, bins_per_point: int, highest_bin: int
) -> list[Record]:
    """Count by decision, reason, whether confirmed, and the bin of the score."""
    scaled = attempts.c.score * bins_per_point
    # SQLite's cast drops the fraction. PostgreSQL's rounds it, and fails on a large number.
    whole = cast(scaled if connection.dialect.name == "sqlite" else func.floor(scaled), Integer)
    query = select(
        attempts.c.decision,
        attempts.c.reason,
        attempts.c.confirmed_at.is_not(None).label("confirmed"),
        case((scaled >= highest_bin, highest_bin), (scaled < 0, 0), else_=whole).label("score_bin"),
        func.count().label("attempts"),
    ).where(_between(collection_id, since, until))
    return list(connection.execute(query.group_by(*(literal_column(str(n)) for n in (1, 2, 3, 4)))))


def count_turned(connection: Connection, collection_id: int, since: float, until: float, threshold: float) -> Record:
    """Count the accepts that `threshold` would have rejected, and the mismatches that it would have accepted."""
    lost = (attempts.c.decision == "accept") & (attempts.c.score < threshold)
    gained = (attempts.c.reason == "mismatch") & (attempts.c.score >= threshold)
    query = select(
        func.count().filter(lost).label("accepts_to_rejects"),
        func.count().filter(gained).label("rejects_to_accepts"),
        func.count().filter(gained, attempts.c.confirmed_at.is_not(None)).label("confirmed"),
    )
    return connection.execute(query.where(_between(collection_id, since, until))).one()


def _between(collection_id: int, since: float, until: float) -> ColumnElement[bool]:
    in_time = (attempts.c.id >= first_at(since)) & (attempts.c.id < first_at(until))
    return (attempts.c.collection_id == collection_id) & in_time
