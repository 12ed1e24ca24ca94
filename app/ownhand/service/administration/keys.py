"""API keys: making, listing and revoking them, and what their bearer may do."""

import hashlib
import hmac
import secrets
import time
from datetime import datetime
from functools import lru_cache
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias

from pydantic import BaseModel, Field
from sqlalchemy.orm import Session

from ownhand.service.errors import Refusal
from ownhand.service.names import Label, Slug
from ownhand.service.runtime.runtime import Runtime
from ownhand.service.validation import Strict
from ownhand.storage.rows import api_keys, audit
from ownhand.storage.rows.tables import ApiKey
from ownhand.storage.store import Store

Scope: TypeAlias = Literal["admin", "enroll", "verify", "erase", "metrics"]

PREFIX = "ownhand_"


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
            raise Refusal("forbidden", f"This call needs a key with the `{scope}` scope.")

    def require_collection(self, name: str | None) -> None:
        """None stands for a call that concerns all collections."""
        if self.collections is not None and name not in self.collections:
            raise Refusal(
                "forbidden",
                "This key is limited to other collections." if name else "This call needs an unlimited key.",
            )


_ENVIRONMENT = Caller("environment", ["admin"], None)


async def authenticate(runtime: Runtime, key: str) -> Caller:
    digest, admin_key = digest_of(key), runtime.store.settings.admin_key
    if admin_key and hmac.compare_digest(digest, _cached_digest_of(admin_key.get_secret_value())):
        return _ENVIRONMENT
    if caller := await runtime.batched(_find_callers, digest):
        return caller
    raise Refusal("unauthorized", "This API key is unknown or revoked.")


async def _find_callers(runtime: Runtime, digests: list[bytes]) -> list[Caller | None]:
    found = await api_keys.find_valid(runtime.driver, set(digests))
    callers = {digest: Caller(id_, scopes.split(), _names(names)) for digest, (id_, scopes, names) in found.items()}
    return [callers.get(digest) for digest in digests]


def create(session: Session, actor: str, request: KeyRequest) -> NewKey:
    key_id = secrets.token_hex(6)
    key = f"{PREFIX}{key_id}_{secrets.token_hex(24)}"
    row = ApiKey(
        id=key_id,
        digest=digest_of(key),
        name=request.name,
        scopes=" ".join(sorted(set(request.scopes))),
        collections=" ".join(sorted(set(request.collections))) if request.collections else None,
        created_at=time.time(),
    )
    session.add(row)
    audit.record(session, actor, "key.create", detail=f"{key_id} ({row.scopes})")
    return NewKey(**_fields(row), key=key)


def create_first(store: Store) -> NewKey | None:
    """Make an admin key at the first start, unless the settings give one."""
    with store.database.write() as session:
        store.database.lock_table(session, ApiKey.__tablename__)
        if store.settings.admin_key or api_keys.every(session):
            return None
        return create(session, audit.COMMAND_LINE, KeyRequest(name="first admin key", scopes=["admin"]))


def every(session: Session) -> list[KeyRecord]:
    return [KeyRecord(**_fields(row)) for row in api_keys.every(session)]


def revoke(session: Session, actor: str, key_id: str) -> None:
    if not api_keys.revoke(session, key_id, time.time()):
        raise Refusal("key_not_found", "There is no key with this id.")
    audit.record(session, actor, "key.revoke", detail=key_id)


def digest_of(key: str) -> bytes:
    """A key is random and long, so a slow password hash would add nothing."""
    return hashlib.sha256(key.encode()).digest()


_cached_digest_of = lru_cache(maxsize=1)(digest_of)


def _names(collections: str | None) -> list[str] | None:
    return None if collections is None else collections.split()


def _fields(row: ApiKey) -> dict[str, Any]:
    return {
        **vars(row),
        "revoked_at": row.revoked_at,
        "scopes": row.scopes.split(),
        "collections": _names(row.collections),
    }
