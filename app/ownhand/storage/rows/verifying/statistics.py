"""Counts of attempts, for a collection's statistics."""

from typing import NamedTuple

from sqlalchemy import ColumnElement, Integer, case, cast, func, literal_column, select
from sqlalchemy.orm import Session

from ownhand.storage.rows.ids import first_at, time_of
from ownhand.storage.rows.tables import Attempt

_TICK = 1e-6  # seconds: the finest time that an id holds


class Count(NamedTuple):
    decision: str
    reason: str | None
    confirmed: bool
    score_bin: int | None
    attempts: int


def start_of_latest(session: Session, collection_id: int, since: float, until: float, most: int) -> float:
    """Give `since`, or the later time from which there are no more than `most` attempts."""
    query = select(Attempt.id).where(_between(collection_id, since, until)).order_by(Attempt.id.desc())
    first_left_out = session.scalar(query.offset(most).limit(1))
    return since if first_left_out is None else time_of(first_left_out) + _TICK


def count(
    session: Session, collection_id: int, since: float, until: float, bins_per_point: int, highest_bin: int
) -> list[Count]:
    scaled = Attempt.score * bins_per_point
    score_bin = case((scaled >= highest_bin, highest_bin), (scaled < 0, 0), else_=cast(func.floor(scaled), Integer))
    query = select(Attempt.decision, Attempt.reason, Attempt.confirmed_at.is_not(None), score_bin, func.count())
    query = query.where(_between(collection_id, since, until)).group_by(*map(literal_column, "1234"))
    return [Count._make(row) for row in session.execute(query)]


def count_turned(
    session: Session, collection_id: int, since: float, until: float, threshold: float
) -> tuple[int, int, int]:
    """Count the accepts that `threshold` would reject, the mismatches that it would accept, and the confirmed ones."""
    lost = (Attempt.decision == "accept") & (Attempt.score < threshold)
    gained = (Attempt.decision == "reject") & (Attempt.reason == "mismatch") & (Attempt.score >= threshold)
    confirmed = gained & Attempt.confirmed_at.is_not(None)
    query = select(func.count().filter(lost), func.count().filter(gained), func.count().filter(confirmed))
    return session.execute(query.where(_between(collection_id, since, until))).one()


def _between(collection_id: int, since: float, until: float) -> ColumnElement[bool]:
    return (Attempt.collection_id == collection_id) & (Attempt.id >= first_at(since)) & (Attempt.id < first_at(until))
