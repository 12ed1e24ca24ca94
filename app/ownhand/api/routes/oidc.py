"""Routes that manage OpenID Connect. Like those on API keys, they need a key that isn't limited to collections."""

from typing import Annotated

from fastapi import Path, Query

from ownhand.api.routing import Admin, errors, router_for
from ownhand.service.administration.paging import Page
from ownhand.service.names import Label
from ownhand.service.oidc import clients
from ownhand.service.oidc.clients import ClientRecord, ClientRequest, NewClient

router = router_for("OpenID Connect")


@router.post("/v1/oidc/clients", status_code=201, responses=errors("collection_not_found", "not_configured"))
async def create_oidc_client(call: Admin, request: ClientRequest) -> NewClient:
    """Register a relying party. The reply is the only time that its secret is shown. Scope: `admin`."""
    return await call.runtime.write(clients.create, call.caller.id, request)


@router.get("/v1/oidc/clients")
async def list_oidc_clients(call: Admin) -> Page[ClientRecord]:
    """List all relying parties, oldest first, on one page. Scope: `admin`."""
    return Page(items=await call.runtime.read(clients.every), next_cursor=None)


@router.delete("/v1/oidc/clients/{client_id}", status_code=204, responses=errors("client_not_found"))
async def revoke_oidc_client(call: Admin, client_id: Annotated[Label, Path()]) -> None:
    """Revoke a relying party, on every replica at once. Scope: `admin`."""
    await call.runtime.write(clients.revoke, call.caller.id, client_id)


@router.post("/v1/oidc/signing-keys/rotate", status_code=204)
async def rotate_signing_keys(
    call: Admin, revoke: Annotated[bool, Query(description="Withdraw all present keys, as after a leak.")] = False
) -> None:
    """Sign ID tokens with the next key from now on. It also happens by itself every 90 days. Scope: `admin`."""
    from ownhand.service.oidc import signing_keys  # a service without OpenID Connect never loads its libraries

    await call.runtime.long(lambda store: signing_keys.rotate(store, call.caller.id, revoke=revoke))
