"""Routes that teach a template."""

from typing import Annotated

from fastapi import Path

from ownhand.api import examples
from ownhand.api.routing import USER, Addressed, AddressedWithBody, Enroller, errors, router_for, samples_body
from ownhand.service.enrolment import confirm as confirmation
from ownhand.service.enrolment import enrol as enrolment
from ownhand.service.names import Label

router = router_for("enrolment")


@router.post(
    USER + "/samples",
    responses=errors("collection_not_found", "too_many_profiles", "damaged", "not_installed"),
    openapi_extra=samples_body("EnrolBody", examples.ENROLMENT),
)
async def enrol(call: Enroller, address: Addressed) -> enrolment.Enrolment:
    """Add samples known to be the user's. With enough, the template is trained before the reply. Scope: `enroll`."""
    return await enrolment.enrol(call.runtime, address, await call.body())


@router.post(
    USER + "/attempts/{attempt_id}/confirm",
    responses=errors("collection_not_found", "user_not_found", "attempt_not_found", "damaged"),
)
async def confirm(
    call: Enroller, address: AddressedWithBody, attempt_id: Annotated[Label, Path()]
) -> confirmation.Confirmation:
    """Say that another factor proved an attempt to be the user's. It works once, within 15 minutes.

    It clears the lockout, and the attempt's own profile learns from the sample. Scope: `enroll`.
    """
    return await confirmation.confirm(call.runtime, address, attempt_id)
