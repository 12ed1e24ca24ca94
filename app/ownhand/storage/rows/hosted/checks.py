"""Rows of checks, and what a user's checks leave behind."""

from collections.abc import Sequence

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from ownhand.storage.rows.hosted.tables import Check, CodeUsage, Consent
from ownhand.storage.rows.tables import User


def find(session: Session, check_id: str, *, lock: bool = False) -> tuple[Check, User] | None:
    """`lock` takes the user's lock, which guards all their checks."""
    user_id = session.scalar(select(Check.user_id).where(Check.id == check_id))
    query = select(User).where(User.id == user_id)
    user = session.scalar(query.with_for_update(key_share=True) if lock else query)
    check = session.scalar(select(Check).where(Check.id == check_id))  # as it is now that the lock is held
    return (check, user) if check and user else None


def of_users(session: Session, user_ids: Sequence[int], *, lock: bool = False) -> Sequence[Check]:
    """`lock` keeps them from the retention sweep, which doesn't take their users' locks."""
    query = select(Check).where(Check.user_id.in_(user_ids)).order_by(Check.created_at)
    return session.scalars(query.with_for_update() if lock else query).all()


def delete_of_user(session: Session, user_id: int) -> None:
    session.execute(delete(Check).where(Check.user_id == user_id))


def delete_older(session: Session, before: float, limit: int) -> int:
    """Leave those of unproven users."""
    old = select(Check.id).where(Check.created_at < before, Check.unproven_for.is_(None)).limit(limit)
    ids = session.scalars(old.with_for_update(skip_locked=True)).all()
    if ids:
        session.execute(delete(Check).where(Check.id.in_(ids)))
    return len(ids)


def oldest_unproven(session: Session, before: float) -> tuple[str, int] | None:
    """Give the ids of the check and of its collection."""
    query = select(Check.id, User.collection_id).join(User)
    old = query.where(Check.created_at < before, Check.unproven_for.is_not(None))
    return session.execute(old.order_by(Check.created_at).limit(1)).first()


def unproven_of(session: Session, client_id: str) -> Sequence[tuple[str, float]]:
    """Give the user's id and the starting time of each of the client's unproven checks."""
    query = select(User.name, Check.created_at).join(Check).where(Check.unproven_for == client_id)
    return session.execute(query).all()


def consents_of(session: Session, user_id: int) -> dict[str, float]:
    return dict(session.execute(select(Consent.input, Consent.given_at).where(Consent.user_id == user_id)).all())


def clear_code_usage(session: Session, user_id: int) -> None:
    session.execute(delete(CodeUsage).where(CodeUsage.user_id == user_id))
