"""Rows of API keys. Only a key's digest is stored."""

from typing import Any

from sqlalchemy import Connection, bindparam, insert, select, update

from ownhand.storage.database import Record
from ownhand.storage.direct import Direct, Statement
from ownhand.storage.tables import api_keys

_FIND = Statement(
    select(api_keys.c.id, api_keys.c.scopes, api_keys.c.collections).where(
        api_keys.c.digest == bindparam("digest"), api_keys.c.revoked_at.is_(None)
    )
)


async def find_live(direct: Direct, digest: bytes) -> tuple[str, str, str | None] | None:
    """Give the id, scopes and collections of the key, unless it is unknown or revoked."""
    return next(iter(await direct.read(_FIND, {"digest": digest})), None)


def add(connection: Connection, **columns: Any) -> Record:
    return connection.execute(insert(api_keys).values(columns).returning(api_keys)).one()


def every(connection: Connection) -> list[Record]:
    return list(connection.execute(select(api_keys).order_by(api_keys.c.created_at, api_keys.c.id)))


def revoke(connection: Connection, key_id: str, now: float) -> bool:
    """Give whether there is such a key. Revoking it again changes nothing."""
    this = api_keys.c.id == key_id
    connection.execute(update(api_keys).where(this, api_keys.c.revoked_at.is_(None)).values(revoked_at=now))
    return connection.scalar(select(api_keys.c.id).where(this)) is not None
