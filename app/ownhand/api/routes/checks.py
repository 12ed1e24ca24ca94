"""Routes on checks, which are visits to the hosted page."""

from typing import Annotated

from fastapi import Path, Query

from ownhand.api.call import Call
from ownhand.api.routing import USER, Addressed, CollectionName, UserId, errors, needs, router_for
from ownhand.service.checks import links
from ownhand.service.checks.links import CheckRequest, CheckStatus, NewCheck
from ownhand.service.names import Address, Label

router = router_for("checks")


@router.post(USER + "/checks", status_code=201, responses=errors("collection_not_found", "not_configured"))
async def create_check(call: Annotated[Call, needs(None)], address: Addressed, request: CheckRequest) -> NewCheck:
    """Make a link to the hosted page, once the user's password has been checked.

    Scope: `verify`, or `enroll` for the purpose `enrol`.
    """
    call.caller.require("enroll" if request.purpose == "enrol" else "verify")
    return await call.runtime.write(links.create, call.runtime.store, address, request)


@router.get(
    USER + "/checks/{check_id}",
    responses=errors("collection_not_found", "user_not_found", "check_not_found", "invalid_code", "damaged"),
)
async def get_check(
    call: Annotated[Call, needs("verify")],
    collection: CollectionName,
    user: UserId,
    check_id: Annotated[Label, Path()],
    code: Annotated[str | None, Query(max_length=255, description="From the return address. It works once.")] = None,
) -> CheckStatus:
    """Give the check's status and, for the code that the browser brought back, its verdict. Scope: `verify`."""
    run = call.runtime.read if code is None else call.runtime.write
    return await run(links.read, call.runtime.store, Address(collection, user), check_id, code)
