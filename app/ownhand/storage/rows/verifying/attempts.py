"""Reading and expiring attempts, and their samples and replies. recording.py writes them."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Select, delete, select
from sqlalchemy.orm import Session, aliased

from ownhand.storage.rows.expiry import delete_some
from ownhand.storage.rows.ids import first_at
from ownhand.storage.rows.tables import Attempt, AttemptSample, Reply, User


@dataclass(frozen=True, slots=True)
class Filter:
    user_id: int | None = None
    decision: str | None = None
    reason: str | None = None
    reference: str | None = None
    since: float | None = None
    until: float | None = None


def page(
    session: Session, collection_id: int, wanted: Filter, before: str | None, limit: int | None
) -> Sequence[tuple[Attempt, str]]:
    """List attempts with their users' names, newest first."""
    query = select(Attempt, User.name).join(User)
    if wanted.user_id is None:  # a user implies the collection, and naming both could pick the wrong index
        query = query.where(Attempt.collection_id == collection_id)
    else:
        query = query.where(Attempt.user_id == wanted.user_id)
    if wanted.reference is not None:  # as a plain condition, SQLite would prefer scanning in the order asked for
        same = aliased(Attempt)
        ids = select(same.id).where(same.collection_id == collection_id, same.reference == wanted.reference)
        query = query.where(Attempt.id.in_(ids))
    if wanted.decision is not None:
        query = query.where(Attempt.decision == wanted.decision)
    if wanted.reason is not None:
        query = query.where(Attempt.reason == wanted.reason)
    if wanted.since is not None:
        query = query.where(Attempt.id >= first_at(wanted.since))
    if ends := [end for end in (before, None if wanted.until is None else first_at(wanted.until)) if end]:
        query = query.where(Attempt.id < min(ends))
    return session.execute(query.order_by(Attempt.id.desc()).limit(limit)).all()


def accepted_after(session: Session, user_id: int, attempt_id: str) -> bool:
    later = select(Attempt.id).where(Attempt.user_id == user_id, Attempt.id > attempt_id, Attempt.decision == "accept")
    return session.scalar(later.limit(1)) is not None


def samples_of(session: Session, user_ids: Sequence[int], *, lock: bool = False) -> Sequence[AttemptSample]:
    query = select(AttemptSample).where(AttemptSample.attempt_id.in_(_latest_of(user_ids)))
    return session.scalars(query.with_for_update() if lock else query).all()


def delete_samples(session: Session, user_ids: Sequence[int], profile: str | None = None) -> None:
    """Of a profile, these are the samples that it would learn from, and those that would borrow from it."""
    theirs = _latest_of(user_ids)
    if profile is not None:
        theirs = theirs.where((Attempt.profile == profile) | (Attempt.scored_on == profile))
    session.execute(delete(AttemptSample).where(AttemptSample.attempt_id.in_(theirs)))


def expire(session: Session, collection_id: int, before: float) -> int:
    return delete_some(session, Attempt, (Attempt.collection_id == collection_id) & (Attempt.id < first_at(before)))


def expire_samples(session: Session, before: float) -> int:
    return delete_some(session, AttemptSample, AttemptSample.attempt_id < first_at(before))


def expire_replies(session: Session, before: float) -> int:
    return delete_some(session, Reply, Reply.created_at < before)


def _latest_of(user_ids: Sequence[int]) -> Select[str]:
    """Select the users' attempts that are recent enough to have a sample."""
    oldest = select(AttemptSample.attempt_id).order_by(AttemptSample.attempt_id).limit(1).correlate(None)
    return select(Attempt.id).where(Attempt.user_id.in_(user_ids), Attempt.id >= oldest.scalar_subquery())
