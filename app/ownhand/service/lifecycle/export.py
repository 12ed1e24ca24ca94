"""All that is held on a user, in the clear, for them to have."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, TypeAlias

from pydantic import BaseModel, Field
from pydantic_core import from_json
from sqlalchemy.orm import Session

from ownhand.inputs.base import Input
from ownhand.matching.replay import Traces, rows_of
from ownhand.matching.template import Template
from ownhand.matching.window import Window, unpack_observations
from ownhand.service.administration import users
from ownhand.service.administration.history import AttemptRecord, attempt_record
from ownhand.service.administration.users import UserState
from ownhand.service.checks.records import CheckRecord, records_of
from ownhand.service.definitions import definition_of
from ownhand.service.enrolment.retrain import bring_up_to_date
from ownhand.service.lookup import find_user
from ownhand.service.names import Address
from ownhand.service.runtime.runtime import Runtime
from ownhand.service.verification.record import open_recent
from ownhand.service.verification.watch import SessionState, open_session
from ownhand.service.webhooks.events import body_of
from ownhand.storage.encryption import labels
from ownhand.storage.rows import audit, outbox, profiles
from ownhand.storage.rows.hosted import checks
from ownhand.storage.rows.tables import PartName
from ownhand.storage.rows.verifying import attempts, watches
from ownhand.storage.store import Store

ByInput: TypeAlias = dict[str, list[Any]]


class ProfileExport(BaseModel):
    observations: ByInput = Field(description="By input, oldest first. A missing timing is null.")
    new_texts: ByInput = Field(description="Confirmed typings of a text that may have replaced the enrolled one.")
    template: dict[str, Any] | None = Field(description="The encoders, the weights and the calibration curve.")


class Export(BaseModel):
    collection: str
    state: UserState
    profiles: dict[str, ProfileExport]
    attempts: list[AttemptRecord]
    attempt_observations: dict[str, ByInput] = Field(description="Of the attempts that can still be confirmed, by id.")
    consents: dict[str, datetime] = Field(description="When consent was given on the hosted page, by input.")
    checks: list[CheckRecord] = Field(description="The last hour's visits to the hosted page.")
    recent_traces: dict[str, ByInput] = Field(description="What the replay check remembers of the latest attempts.")
    watched_sessions: list[SessionState] = Field(description="The evidence so far. Their ids are kept only as digests.")
    pending_events: list[Any] = Field(description="Webhook events about the user that are still to be delivered.")


async def export(runtime: Runtime, actor: str, address: Address) -> bytes:
    """Give the JSON of an `Export`. A worker writes it, since a long history takes long."""
    collection, outdated = await runtime.read(users.find_outdated, address)
    for profile in outdated:
        await bring_up_to_date(runtime, collection.id, address._replace(profile=profile.name))
    await runtime.write(_record_export, actor, address)
    return await runtime.enrolling.run(collection.id, _export_json, address)


def _record_export(session: Session, actor: str, address: Address) -> None:
    _, user = find_user(session, address)
    audit.record(session, actor, "user.export", collection=address.collection, user_id=user.id)


def _export_json(store: Store, address: Address) -> bytes:
    with store.database.read() as session:
        collection, user = find_user(session, address)
        inputs, cipher = definition_of(collection.definition).inputs, store.ring.cipher(user.owner)

        def part(profile: str, which: PartName) -> bytes:
            sealed = profiles.read_part(session, user.id, profile, which)
            return cipher.open(labels.of_part(which, profile), sealed or b"")

        state = users.state_of(session, store.ring, address).without_other_users()
        recent = open_recent(definition_of(collection.definition), cipher, user.sealed)
        history = attempts.page(session, collection.id, attempts.Filter(user_id=user.id), None, None)
        windows = {name: Window.from_bytes(part(name, "window")) for name in state.profiles}
        exported = Export(
            collection=address.collection,
            state=state,
            profiles={
                name: ProfileExport(
                    observations=_listed(windows[name].observations),
                    new_texts=_listed(windows[name].new_texts),
                    template=Template.from_bytes(part(name, "template"), inputs).describe() if held.shape else None,
                )
                for name, held in state.profiles.items()
            },
            attempts=[attempt_record(*row) for row in history],
            attempt_observations={
                row.attempt_id: _listed(unpack_observations(cipher.open(labels.of_sample(row.attempt_id), row.sealed)))
                for row in attempts.samples_of(session, [user.id])
            },
            consents=checks.consents_of(session, user.id),
            checks=records_of(session, store.ring, user),
            recent_traces={"accepted": _traces(inputs, recent.accepted), "others": _traces(inputs, recent.others)},
            watched_sessions=[
                open_session(cipher, row.key, row.sealed) for row in watches.of_users(session, [user.id])
            ],
            pending_events=[from_json(body_of(store.ring, event)) for event in outbox.of_user(session, user.id)],
        )
    return exported.model_dump_json().encode()


def _listed(arrays: Mapping[str, Sequence[Any]]) -> ByInput:
    return {name: [row.tolist() for row in rows] for name, rows in arrays.items()}


def _traces(inputs: Mapping[str, Input], traces: Traces) -> ByInput:
    return {name: rows_of(inputs[name], rows).tolist() for name, rows in traces.items()}
