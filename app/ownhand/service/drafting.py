"""The part of enrolment and retraining that runs in a worker: read a snapshot, train, and seal the result."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

import structlog
from sqlalchemy import Connection

from ownhand.inputs.base import Unusable
from ownhand.matching.replay import pack_traces, traces_of
from ownhand.matching.training import population_limit, train_template
from ownhand.matching.window import Extracted, Observations, Window, pack_observations, unpack_observations
from ownhand.network.learning import TrainingError
from ownhand.service.definitions import Definition, definition_of
from ownhand.service.errors import InvalidRequest
from ownhand.service.workers import giving_way, store_of
from ownhand.settings import Settings
from ownhand.storage import collections, places, population, profiles, users
from ownhand.storage.database import Record
from ownhand.storage.errors import Damaged, WrongMasterKey
from ownhand.storage.places import Part
from ownhand.storage.sealing import Owner
from ownhand.storage.store import Store
from ownhand.storage.tables import new_id

log = structlog.get_logger()

When: TypeAlias = Literal["changed", "first", "always"]
"""Train if the samples changed, only if there is no template yet, or in any case."""


class Trained(NamedTuple):
    """The columns of `profiles` that describe a template, and how long it took."""

    shape: str
    population_size: int
    population_end: int
    seconds: float


@dataclass(slots=True)
class Draft:
    """A profile's next state, valid while the profile stays as the snapshot saw it."""

    collection: Record
    owner: Owner
    user_exists: bool
    profile: str
    before: Record | None
    key_id: bytes = b""
    samples: int = 0
    samples_needed: int = 0
    added: int = 0
    skipped: dict[int, Unusable] = field(default_factory=dict)
    parts: dict[Part, bytes] = field(default_factory=dict)
    trained: Trained | None = None

    @property
    def had_template(self) -> bool:
        return self.before is not None and self.before.shape is not None

    @property
    def template_version(self) -> int | None:
        version = self.before.template_version if self.before else 0
        return version + 1 if self.trained else version if self.had_template else None


def draft(
    settings: Settings, collection_id: int, user: str, profile: str, samples: Sequence[Extracted], when: When
) -> Draft | None:
    """Add the samples to the profile's window and train on it. Gives None if the collection has gone."""
    store = store_of(settings)
    with store.database.read() as connection:
        if not (made := _start(connection, collection_id, user, profile)):
            return None
        sealed_window = profiles.read_part(connection, made.owner.id, profile, "window")
    definition = definition_of(made.collection.definition)
    vault = store.ring.vault(made.owner)
    window = (
        Window.from_bytes(vault.open(places.of_part("window", profile), sealed_window)) if sealed_window else Window()
    )

    with giving_way():
        intake = window.add(definition.inputs, samples)
    made.added, made.skipped = intake.added, intake.skipped
    made.samples = max(map(len, window.observations.values()), default=0)
    made.samples_needed = 0 if made.had_template else window.samples_needed(definition.inputs)
    plain: dict[Part, bytes] = {}
    if made.added:
        plain["window"] = window.to_bytes()
        plain["traces"] = pack_traces(traces_of(definition.inputs, window.observations))
        plain["excerpt"] = pack_observations(window.excerpt(definition.inputs))
    wanted = not made.had_template or when == "always" or (when == "changed" and made.added)
    if wanted and not made.samples_needed:
        plain["template"], made.trained = _train(store, definition, made, window)
    made.key_id = vault.ring.writing_id
    made.parts = {part: vault.seal(places.of_part(part, profile), value) for part, value in plain.items()}
    return made


def _start(connection: Connection, collection_id: int, name: str, profile: str) -> Draft | None:
    collection = collections.by_id(connection, collection_id)
    if collection is None or collection.name is None:
        return None
    user = users.find(connection, collection_id, name)
    owner = users.owner_of(user) if user else Owner(collection_id, new_id(), name)
    return Draft(collection, owner, user is not None, profile, profiles.find(connection, owner.id, profile))


def _train(store: Store, definition: Definition, made: Draft, window: Window) -> tuple[bytes, Trained]:
    started = time.perf_counter()
    with store.database.read() as connection:
        limit = population_limit(definition.inputs)
        other_ids = population.following(connection, made.owner.collection_id, made.owner.id, limit)
        sealed = population.excerpts(connection, other_ids, made.profile)
    try:
        with giving_way():
            others = _opened(store, sealed)
            template = train_template(definition.inputs, window.observations, others, definition.network)
    except TrainingError as error:
        raise InvalidRequest("network", str(error)) from None
    end = other_ids[-1] if other_ids else made.owner.id
    return template.to_bytes(), Trained(json.dumps(template.shape), len(other_ids), end, time.perf_counter() - started)


def _opened(store: Store, excerpts: list[Record]) -> list[Observations]:
    """One user's damaged row must not stop the others from enrolling."""
    ring, others = store.ring, []
    for collection_id, user_id, name, profile, sealed in excerpts:
        try:
            packed = ring.vault(Owner(collection_id, user_id, name)).open(places.of_part("excerpt", profile), sealed)
        except (Damaged, WrongMasterKey):
            log.warning("unreadable excerpt left out of training", user_row=user_id)
        else:
            others.append(unpack_observations(packed))
    return others
