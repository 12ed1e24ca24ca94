"""Routes that teach a template."""

from typing import Annotated

from fastapi import APIRouter, Path

from ownhand.api import examples
from ownhand.api.routing import USER, Addressed, Enroller, described, with_body_profile
from ownhand.service import confirming, enrolling
from ownhand.service.confirming import Confirmation
from ownhand.service.enrolling import Enrolment
from ownhand.service.names import Label

router = APIRouter(tags=["enrolment"])


@router.post(
    USER + "/samples",
    **described(
        "collection_not_found",
        "too_many_profiles",
        "damaged",
        "not_installed",
        body="EnrolBody",
        examples=examples.ENROLMENT,
    ),
)
async def enrol(call: Enroller, address: Addressed) -> Enrolment:
    """Add samples known to be the user's. With enough, the template is trained before the reply. Scope: `enroll`."""
    return await enrolling.enrol(call.runtime, address, await call.body())


@router.post(
    USER + "/attempts/{attempt_id}/confirm",
    **described("collection_not_found", "user_not_found", "attempt_not_found", "damaged", body="ProfileBody"),
)
async def confirm(call: Enroller, address: Addressed, attempt_id: Annotated[Label, Path()]) -> Confirmation:
    """Say that another factor proved an attempt to be the user's. It works once, within 15 minutes.

    It clears the lockout, and the attempt's own profile learns from the sample. Scope: `enroll`.
    """
    return await confirming.confirm(call.runtime, await with_body_profile(call, address), attempt_id)
