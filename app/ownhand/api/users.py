"""Routes on users."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from ownhand.api.exchange import Exchange
from ownhand.api.routing import (
    COLLECTION,
    USER,
    Addressed,
    Admin,
    CollectionName,
    Enroller,
    Paged,
    UserId,
    described,
    needs,
    with_body_profile,
)
from ownhand.service import erasing, exporting, users
from ownhand.service.exporting import Export
from ownhand.service.names import Address, Label
from ownhand.service.paging import Page
from ownhand.service.users import UserState

router = APIRouter(tags=["users"])

_NOT_FOUND = ("collection_not_found", "user_not_found")


@router.get(USER, **described(*_NOT_FOUND))
async def get_user(call: Annotated[Exchange, needs(None)], address: Addressed) -> UserState:
    """Scope: any."""
    return await call.runtime.query(users.get, address)


@router.get(COLLECTION + "/users", **described("collection_not_found"))
async def list_users(
    call: Admin,
    collection: CollectionName,
    paging: Paged,
    prefix: Annotated[Label, Query(description="Only ids that start with it.")] = "",
) -> Page[UserState]:
    """List users by id. Scope: `admin`."""
    return await call.runtime.query(users.page, collection, prefix, paging)


@router.get(USER + "/export", response_model=Export, **described(*_NOT_FOUND, "damaged"))
async def export_user(call: Admin, address: Addressed) -> Response:
    """Give all that is held on the user, weights included. Scope: `admin`."""
    await call.runtime.query(exporting.record_export, call.actor, address)
    exported = await call.runtime.enrolling.run(exporting.export_json, call.runtime.settings, address)
    return Response(exported, headers={"Cache-Control": "no-store"}, media_type="application/json")


@router.post(USER + "/unlock", **described(*_NOT_FOUND, body="ProfileBody"))
async def unlock_user(call: Enroller, address: Addressed) -> UserState:
    """Clear the lockout. Scope: `enroll`."""
    return await call.runtime.query(users.unlock, call.actor, await with_body_profile(call, address))


@router.post(USER + "/reset", **described(*_NOT_FOUND, body="ProfileBody"))
async def reset_user(call: Enroller, address: Addressed) -> UserState:
    """Forget the templates and samples of all profiles, or of the one named. History stays. Scope: `enroll`."""
    return await call.runtime.query(users.reset, call.actor, await with_body_profile(call, address))


@router.delete(USER, status_code=204, **described(*_NOT_FOUND))
async def erase_user(call: Annotated[Exchange, needs("erase")], collection: CollectionName, user: UserId) -> None:
    """Erase the user, with all their profiles and attempts. Scope: `erase`."""
    await call.runtime.chore(erasing.erase_user, call.actor, Address(collection, user))
