"""All that is held on a user, in the clear, for them to have."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from pydantic import BaseModel, Field

from ownhand.matching.template import Template
from ownhand.matching.window import Window, unpack_observations
from ownhand.service.definitions import definition_of
from ownhand.service.finding import find_user
from ownhand.service.history import AttemptRecord, attempt_record
from ownhand.service.names import Address
from ownhand.service.settling import recent_of
from ownhand.service.users import UserState, state_of
from ownhand.service.workers import store_of
from ownhand.settings import Settings
from ownhand.storage import attempts, audit, places, profiles, users
from ownhand.storage.store import Store

ByInput: TypeAlias = dict[str, list[Any]]


class ProfileExport(BaseModel):
    observations: ByInput = Field(description="By input, oldest first. A missing timing is null.")
    template: dict[str, Any] | None = Field(description="The encoders, the weights and the calibration curve.")


class Export(BaseModel):
    collection: str
    state: UserState
    profiles: dict[str, ProfileExport]
    attempts: list[AttemptRecord]
    attempt_observations: dict[str, ByInput] = Field(description="Of the attempts that can still be confirmed, by id.")
    recent_traces: dict[str, ByInput] = Field(description="What the replay check remembers of the latest attempts.")


def record_export(store: Store, actor: str, address: Address) -> None:
    with store.database.write() as connection:
        _, user = find_user(connection, address)
        audit.record(connection, actor, "user.export", collection=address.collection, user_id=user.id)


def export_json(settings: Settings, address: Address) -> bytes:
    """Runs in a worker, since a long history takes long to write out."""
    store = store_of(settings)
    with store.database.read() as connection:
        collection, user = find_user(connection, address)
        inputs, vault = definition_of(collection.definition).inputs, store.ring.vault(users.owner_of(user))

        def part(profile: str, which: places.Part) -> bytes:
            sealed = profiles.read_part(connection, user.id, profile, which)
            return vault.open(places.of_part(which, profile), sealed or b"")

        state = state_of(connection, address)
        recent = recent_of(vault, users.recent_of(connection, user.id))
        history = attempts.page(connection, collection.id, attempts.Filter(user_id=user.id), None, None)
        exported = Export(
            collection=address.collection,
            state=state,
            profiles={
                name: ProfileExport(
                    observations=_listed(Window.from_bytes(part(name, "window")).observations),
                    template=Template.from_bytes(part(name, "template"), inputs).describe() if held.shape else None,
                )
                for name, held in state.profiles.items()
            },
            attempts=[attempt_record(row) for row in history],
            attempt_observations={
                row.attempt_id: _listed(unpack_observations(vault.open(places.of_sample(row.attempt_id), row.sealed)))
                for row in attempts.samples_of(connection, user.id)
            },
            recent_traces={"accepted": _listed(recent.accepted), "others": _listed(recent.others)},
        )
    return exported.model_dump_json().encode()


def _listed(arrays: Mapping[str, Sequence[Any] | Any]) -> ByInput:
    return {name: [row.tolist() for row in rows] for name, rows in arrays.items()}
