"""Rows of watched sessions."""

from collections.abc import Sequence

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from ownhand.storage.rows.expiry import delete_some
from ownhand.storage.rows.tables import Watch


def of_users(session: Session, user_ids: Sequence[int], *, lock: bool = False) -> Sequence[Watch]:
    query = select(Watch).where(Watch.user_id.in_(user_ids))
    return session.scalars(query.with_for_update() if lock else query).all()


def end_flagged(session: Session, user_id: int, attempt_id: str) -> None:
    session.execute(delete(Watch).where(Watch.user_id == user_id, Watch.attempt_id == attempt_id))


def expire(session: Session, now: float) -> int:
    return delete_some(session, Watch, Watch.expires_at < now)
