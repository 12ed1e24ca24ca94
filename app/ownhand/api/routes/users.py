"""Routes on users."""

from typing import Annotated

from fastapi import Query, Response

from ownhand.api.call import Call
from ownhand.api.routing import (
    COLLECTION,
    USER,
    Addressed,
    AddressedWithBody,
    Admin,
    CollectionName,
    Enroller,
    Paged,
    UserId,
    errors,
    needs,
    router_for,
)
from ownhand.service.administration import users
from ownhand.service.administration.paging import Page
from ownhand.service.administration.users import UserState
from ownhand.service.lifecycle import erase
from ownhand.service.lifecycle.export import Export, export
from ownhand.service.lifecycle.reset import reset
from ownhand.service.names import Address, Label, Slug

router = router_for("users")

_NOT_FOUND = ("collection_not_found", "user_not_found")


@router.get(USER, responses=errors(*_NOT_FOUND))
async def get_user(call: Annotated[Call, needs(None)], address: Addressed) -> UserState:
    """Scope: any."""
    return _for(call, await users.get(call.runtime, address))


@router.get(COLLECTION + "/users", responses=errors("collection_not_found"))
async def list_users(
    call: Admin,
    collection: CollectionName,
    paging: Paged,
    prefix: Annotated[Label, Query(description="Only ids that start with it.")] = "",
) -> Page[UserState]:
    """List users by id. Scope: `admin`."""
    return await call.runtime.read(users.page, call.runtime.store.ring, collection, prefix, paging)


@router.get(USER + "/export", response_model=Export, responses=errors(*_NOT_FOUND, "damaged"))
async def export_user(call: Admin, address: Addressed) -> Response:
    """Give all that is held on the user, weights included. Scope: `admin`."""
    exported = await export(call.runtime, call.caller.id, address)
    return Response(exported, headers={"Cache-Control": "no-store"}, media_type="application/json")


@router.post(USER + "/unlock", responses=errors(*_NOT_FOUND))
async def unlock_user(call: Enroller, address: AddressedWithBody) -> UserState:
    """Clear the lockout. Scope: `enroll`."""
    return _for(call, await call.runtime.write(users.unlock, call.runtime.store.ring, call.caller.id, address))


@router.post(USER + "/reset", responses=errors(*_NOT_FOUND))
async def reset_user(
    call: Enroller,
    address: AddressedWithBody,
    input_name: Annotated[Slug | None, Query(alias="input", description="Forget only this input.")] = None,
) -> UserState:
    """Forget the templates and samples of all profiles, or of the one named. History stays. Scope: `enroll`."""
    return _for(call, await reset(call.runtime, call.caller.id, address, input_name))


@router.delete(USER, status_code=204, responses=errors(*_NOT_FOUND))
async def erase_user(call: Annotated[Call, needs("erase")], collection: CollectionName, user: UserId) -> None:
    """Erase the user, with all their profiles and attempts. Scope: `erase`."""
    await call.runtime.long(erase.erase_user, call.caller.id, Address(collection, user))


def _for(call: Call, state: UserState) -> UserState:
    return state if "admin" in call.caller.scopes else state.without_other_users()
