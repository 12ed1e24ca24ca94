"""Routes on API keys. A key that is limited to some collections can't use them, or it could lift its own limit."""

from typing import Annotated

from fastapi import APIRouter, Path

from ownhand.api import examples
from ownhand.api.routing import Admin, described, read
from ownhand.service import keys
from ownhand.service.keys import KeyRecord, KeyRequest, NewKey
from ownhand.service.names import Label
from ownhand.service.paging import Page

router = APIRouter(tags=["keys"])


@router.post("/v1/keys", status_code=201, **described(body="KeyRequest", examples=examples.KEYS))
async def create_key(call: Admin) -> NewKey:
    """Make a key. The reply is the only time that it is shown. Scope: `admin`, on all collections."""
    return await call.runtime.query(keys.create, call.actor, await read(call, KeyRequest))


@router.get("/v1/keys", **described())
async def list_keys(call: Admin) -> Page[KeyRecord]:
    """List all keys, oldest first, on one page. Scope: `admin`, on all collections."""
    return Page(items=await call.runtime.query(keys.every), next_cursor=None)


@router.delete("/v1/keys/{key_id}", status_code=204, **described("key_not_found"))
async def revoke_key(call: Admin, key_id: Annotated[Label, Path()]) -> None:
    """Revoke a key, on every replica at once. Scope: `admin`, on all collections."""
    await call.runtime.query(keys.revoke, call.actor, key_id)
