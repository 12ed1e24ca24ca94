"""What is held of a user's checks: showing it in an export, and deleting it in time."""

from datetime import datetime

from pydantic import BaseModel
from sqlalchemy.orm import Session

from ownhand.service.checks.state import KEPT_SECONDS, Purpose, open_state
from ownhand.storage.encryption.cipher import KeyRing
from ownhand.storage.rows import collections, profiles, users
from ownhand.storage.rows.hosted import checks
from ownhand.storage.rows.tables import User

BATCH = 500


class CheckRecord(BaseModel):
    id: str
    purpose: Purpose
    created_at: datetime
    return_url: str
    email: str | None


def records_of(session: Session, ring: KeyRing, user: User) -> list[CheckRecord]:
    states = [(row, open_state(ring, user, row)) for row in checks.of_users(session, [user.id])]
    return [
        CheckRecord(
            id=row.id,
            purpose=state.purpose,
            created_at=row.created_at,
            return_url=state.authorization.redirect_uri if state.authorization else state.cancel_url,
            email=(state.authorization.email or None) if state.authorization else None,
        )
        for row, state in states
    ]


def expire(session: Session, now: float) -> int:
    """Delete some old checks, and count them. An unproven user is deleted with their last check."""
    before = now - KEPT_SECONDS
    if deleted := checks.delete_older(session, before, BATCH):
        return deleted
    if not (found := checks.oldest_unproven(session, before)):
        return 0
    check_id, collection_id = found
    collection = collections.lock(session, collection_id)
    if collection and (locked := checks.find(session, check_id, lock=True)):
        row, user = locked
        is_last = len(checks.of_users(session, [user.id])) == 1
        if row.unproven_for and is_last and not profiles.of_users(session, [user.id]):
            users.remove(session, collection, [user.id])
        else:
            session.delete(row)
    return 1
