"""Enrolment: samples that the caller vouches for."""

import time

from pydantic import BaseModel, Field
from sqlalchemy.orm import Session

from ownhand.inputs.base import Fault
from ownhand.service.enrolment.commit import MOST_PROFILES, Outcome, commit, train_and_commit
from ownhand.service.enrolment.train import ProfileUpdate, TrainingJob
from ownhand.service.errors import Refusal
from ownhand.service.extraction import Request, extract
from ownhand.service.lookup import find_collection
from ownhand.service.names import Address, Status
from ownhand.service.runtime.runtime import Runtime
from ownhand.storage.rows.tables import User
from ownhand.storage.store import Store


class Skipped(BaseModel):
    index: int
    reason: Fault
    detail: str


class Enrolment(BaseModel):
    status: Status
    samples_needed: int
    template_version: int | None
    skipped: list[Skipped] = Field(description="Samples that couldn't be used.")
    duplicates: list[int] = Field(description="The positions of samples that were sent before, and so added nothing.")


async def enrol(runtime: Runtime, address: Address, body: bytes) -> Enrolment:
    """Store the samples and the template trained on them together, or neither."""
    collection = await runtime.read(find_collection, address.collection)
    submission = await extract(runtime, collection.id, collection.definition, Request("enrol", address, body))
    profile = submission.address.profile_or_default
    job = TrainingJob(collection.id, address.user, profile, "if_changed", submission.samples, collection.definition)
    update, outcome = await train_and_commit(runtime, job, _commit)
    if outcome == "too_many_profiles":
        raise Refusal(
            "too_many_profiles", f"A user can have {MOST_PROFILES} profiles. Reset one that is no longer used."
        )
    return Enrolment(
        status="enrolling" if update.template_version is None else "enrolled",
        samples_needed=update.samples_needed,
        template_version=update.template_version,
        skipped=[Skipped(index=index, reason=why.reason, detail=why.detail) for index, why in update.skipped.items()],
        duplicates=update.duplicates,
    )


def _commit(session: Session, store: Store, update: ProfileUpdate) -> Outcome:
    outcome = commit(session, store, update)
    if outcome == "stored" and update.user_exists:
        session.get_one(User, update.owner.id).seen_at = time.time()
    return outcome
