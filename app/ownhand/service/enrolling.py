"""Enrolment: samples that the caller vouches for."""

import time
from collections.abc import Callable, Sequence

from pydantic import BaseModel, Field

from ownhand.inputs.base import Fault
from ownhand.matching.window import Extracted
from ownhand.service import metrics
from ownhand.service.committing import commit
from ownhand.service.definitions import definition_of
from ownhand.service.drafting import Draft, When, draft
from ownhand.service.errors import CollectionNotFound
from ownhand.service.finding import find_collection
from ownhand.service.intake import take_in
from ownhand.service.names import Address
from ownhand.service.runtime import Runtime
from ownhand.service.users import Status
from ownhand.storage import users
from ownhand.storage.database import Record
from ownhand.storage.errors import Unavailable
from ownhand.storage.store import Store

MOST_TRIES = 50  # each one lost means that another replica stored samples for the same user


class Skipped(BaseModel):
    index: int
    reason: Fault
    detail: str


class Enrolment(BaseModel):
    status: Status
    samples_needed: int
    template_version: int | None
    skipped: list[Skipped] = Field(description="Samples that couldn't be used. One that was sent before isn't listed.")


async def enrol(runtime: Runtime, address: Address, body: bytes) -> Enrolment:
    """Store the samples and the template trained on them together, or neither."""
    collection = await runtime.query(_read_collection, address.collection)
    submission = await take_in(runtime.enrolling, "enrol", collection.definition, address, body)
    made = await learn(runtime, collection, submission.address, submission.samples, "changed", _commit)
    return Enrolment(
        status="enrolling" if made.template_version is None else "enrolled",
        samples_needed=made.samples_needed,
        template_version=made.template_version,
        skipped=[Skipped(index=index, reason=why.reason, detail=why.detail) for index, why in made.skipped.items()],
    )


async def learn(
    runtime: Runtime,
    collection: Record,
    address: Address,
    samples: Sequence[Extracted],
    when: When,
    store_draft: Callable[[Store, Draft], bool],
) -> Draft:
    """Draft and store, again from a new snapshot if the profile changed in between."""
    job = (runtime.settings, collection.id, address.user, address.profile_or_default, samples, when)
    async with runtime.turn((collection.id, address.user)):
        for _ in range(MOST_TRIES):
            made = await runtime.enrolling.run(draft, *job)
            if made is None:
                raise CollectionNotFound
            if not definition_of(made.collection.definition).measures_as(definition_of(collection.definition)):
                break
            if await runtime.query(store_draft, made):
                if made.trained:
                    metrics.TRAINING_SECONDS.labels("enrol").observe(made.trained.seconds)
                runtime.work_queued.set()
                return made
    raise Unavailable("The user or the collection kept changing meanwhile.")


def _read_collection(store: Store, name: str) -> Record:
    with store.database.connect() as connection:
        return find_collection(connection, name)


def _commit(store: Store, made: Draft) -> bool:
    with store.database.write() as connection:
        stored = commit(store, connection, made)
        if stored and made.user_exists:
            users.change(connection, made.owner.id, seen_at=time.time())
        return stored
