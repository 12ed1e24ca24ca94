"""API keys: making, listing and revoking them, and what their bearer may do."""

import hashlib
import hmac
import secrets
import time
from datetime import datetime
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias

from pydantic import BaseModel, Field
from sqlalchemy import Connection

from ownhand.service.errors import Forbidden, KeyNotFound, Unauthorized
from ownhand.service.names import Label, Slug
from ownhand.service.runtime import Runtime
from ownhand.service.validation import Strict
from ownhand.storage import api_keys, audit
from ownhand.storage.database import Record
from ownhand.storage.store import Store

Scope: TypeAlias = Literal["admin", "enroll", "verify", "erase", "metrics"]

PREFIX = "ownhand_"
COMMAND_LINE = "command line"


class KeyRequest(Strict):
    name: Label = Field(default="", description="To know it by.")
    scopes: list[Scope] = Field(min_length=1, max_length=5, description="`admin` includes the others.")
    collections: Annotated[list[Slug], Field(min_length=1, max_length=100)] | None = Field(
        default=None, description="The only collections that it can reach. Null for all."
    )


class KeyRecord(BaseModel):
    id: str
    name: str
    scopes: list[Scope]
    collections: list[str] | None
    created_at: datetime
    revoked_at: datetime | None


class NewKey(KeyRecord):
    key: str = Field(description="Shown only this once.")


class Caller(NamedTuple):
    id: str
    scopes: list[str]
    collections: list[str] | None

    def require(self, scope: Scope | None) -> None:
        if scope and scope not in self.scopes and "admin" not in self.scopes:
            raise Forbidden(f"This call needs a key with the `{scope}` scope.")

    def require_collection(self, name: str | None) -> None:
        """None stands for a call that concerns all collections."""
        if self.collections is not None and name not in self.collections:
            raise Forbidden(
                "This key is limited to other collections." if name else "This call needs an unlimited key."
            )


_ENVIRONMENT = Caller("environment", ["admin"], None)


async def authenticate(runtime: Runtime, key: str) -> Caller:
    digest, admin_key = _digest(key), runtime.settings.admin_key
    if admin_key and hmac.compare_digest(digest, _digest(admin_key.get_secret_value())):
        return _ENVIRONMENT
    if found := await api_keys.find_live(runtime.direct, digest):
        key_id, scopes, collections = found
        return Caller(key_id, scopes.split(), _names(collections))
    raise Unauthorized("This API key is unknown or revoked.")


def create(store: Store, actor: str, request: KeyRequest) -> NewKey:
    with store.database.write() as connection:
        return _create(connection, actor, request)


def create_first(store: Store) -> NewKey | None:
    """Make an admin key at the first start, unless the settings give one."""
    with store.database.write() as connection:
        store.database.lock_table(connection, "api_keys", from_readers=False)
        if store.settings.admin_key or api_keys.every(connection):
            return None
        return _create(connection, COMMAND_LINE, KeyRequest(name="first admin key", scopes=["admin"]))


def every(store: Store) -> list[KeyRecord]:
    with store.database.read() as connection:
        return [KeyRecord(**_fields(row)) for row in api_keys.every(connection)]


def revoke(store: Store, actor: str, key_id: str) -> None:
    with store.database.write() as connection:
        if not api_keys.revoke(connection, key_id, time.time()):
            raise KeyNotFound
        audit.record(connection, actor, "key.revoke", detail=key_id)


def _create(connection: Connection, actor: str, request: KeyRequest) -> NewKey:
    key_id = secrets.token_hex(6)
    key = f"{PREFIX}{key_id}_{secrets.token_hex(24)}"
    scopes = " ".join(sorted(set(request.scopes)))
    row = api_keys.add(
        connection,
        id=key_id,
        digest=_digest(key),
        name=request.name,
        scopes=scopes,
        collections=" ".join(sorted(set(request.collections))) if request.collections else None,
        created_at=time.time(),
    )
    audit.record(connection, actor, "key.create", detail=f"{key_id} ({scopes})")
    return NewKey(**_fields(row), key=key)


def _digest(key: str) -> bytes:
    """A key is random and long, so a slow password hash would add nothing."""
    return hashlib.sha256(key.encode()).digest()


def _names(collections: str | None) -> list[str] | None:
    return None if collections is None else collections.split()


def _fields(row: Record) -> dict[str, Any]:
    return {**row._mapping, "scopes": row.scopes.split(), "collections": _names(row.collections)}
