"""Routes on API keys. A key that is limited to some collections can't use them, or it could lift its own limit."""

from typing import Annotated

from fastapi import Body, Path

from ownhand.api import examples
from ownhand.api.routing import Admin, errors, router_for
from ownhand.service.administration import keys
from ownhand.service.administration.keys import KeyRecord, KeyRequest, NewKey
from ownhand.service.administration.paging import Page
from ownhand.service.names import Label

router = router_for("keys")


@router.post("/v1/keys", status_code=201)
async def create_key(call: Admin, request: Annotated[KeyRequest, Body(openapi_examples=examples.KEYS)]) -> NewKey:
    """Make a key. The reply is the only time that it is shown. Scope: `admin`, on all collections."""
    return await call.runtime.write(keys.create, call.caller.id, request)


@router.get("/v1/keys")
async def list_keys(call: Admin) -> Page[KeyRecord]:
    """List all keys, oldest first, on one page. Scope: `admin`, on all collections."""
    return Page(items=await call.runtime.read(keys.every), next_cursor=None)


@router.delete("/v1/keys/{key_id}", status_code=204, responses=errors("key_not_found"))
async def revoke_key(call: Admin, key_id: Annotated[Label, Path()]) -> None:
    """Revoke a key, on every replica at once. Scope: `admin`, on all collections."""
    await call.runtime.write(keys.revoke, call.caller.id, key_id)
