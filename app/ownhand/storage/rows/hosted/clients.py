"""Rows of OpenID Connect's clients. Only a secret's digest is stored."""

from collections.abc import Sequence

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from ownhand.storage.rows.hosted.tables import OidcClient
from ownhand.storage.rows.tables import Collection


def find_valid(session: Session, client_id: str) -> OidcClient | None:
    if not (client_id.isascii() and client_id.isalnum()):  # anyone can send one, and PostgreSQL refuses a NUL
        return None
    return session.scalar(select(OidcClient).where(OidcClient.id == client_id, OidcClient.revoked_at.is_(None)))


def every(session: Session) -> Sequence[OidcClient]:
    return session.scalars(select(OidcClient).order_by(OidcClient.created_at, OidcClient.id)).all()


def revoke(session: Session, client_id: str, now: float) -> bool:
    """Give whether there is such a client. Revoking it again changes nothing."""
    if client := session.get(OidcClient, client_id):
        client.revoked_at = client.revoked_at or now
    return client is not None


def revoke_orphans(session: Session, now: float) -> None:
    """Revoke the clients whose collection is gone, so that they can't reach a later one of the same name."""
    session.flush()
    has_collection = select(Collection.id).where(Collection.name == OidcClient.collection).exists()
    session.execute(update(OidcClient).where(OidcClient.revoked_at.is_(None), ~has_collection).values(revoked_at=now))
