"""A user's state, and the calls that clear it."""

import json
import time
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Literal, TypeAlias

from pydantic import BaseModel, Field
from sqlalchemy import Connection

from ownhand.matching.window import Window
from ownhand.service.definitions import definition_of
from ownhand.service.finding import find_collection, find_user
from ownhand.service.lockout import bar_of
from ownhand.service.names import DEFAULT_PROFILE, Address
from ownhand.service.paging import Page, Paging
from ownhand.storage import attempts, audit, collections, profiles, users
from ownhand.storage.database import Record
from ownhand.storage.store import Store

Status: TypeAlias = Literal["enrolling", "enrolled"]


class LockoutState(BaseModel):
    state: Literal["open", "locked", "disabled"]
    rejects: int = Field(description="In a row.")
    retry_after: int | None = Field(description="Seconds until a lock ends.")


class ProfileState(BaseModel):
    status: Status
    samples: int = Field(description="Held for training.")
    samples_needed: int
    template_version: int | None = None
    shape: list[int] | None = Field(default=None, description="The network's layer sizes, from input to output.")
    trained_at: datetime | None = None
    training_pending: bool = False


class UserState(BaseModel):
    """`status`, `samples_needed` and `template_version` are those of the profile asked about."""

    user: str
    status: Status
    samples_needed: int
    template_version: int | None
    lockout: LockoutState
    profiles: dict[str, ProfileState]
    created_at: datetime
    seen_at: datetime = Field(description="The latest attempt or enrolment, to within an hour.")


def get(store: Store, address: Address) -> UserState:
    with store.database.read() as connection:
        return state_of(connection, address)


def state_of(connection: Connection, address: Address) -> UserState:
    collection, user = find_user(connection, address)
    return _states(connection, collection, [user], address.profile_or_default)[0]


def page(store: Store, collection_name: str, prefix: str, paging: Paging) -> Page[UserState]:
    with store.database.read() as connection:
        collection = find_collection(connection, collection_name)
        found = users.page(connection, collection.id, prefix, paging.position, paging.to_read)
        rows, cursor = paging.cut(found, lambda row: row.name)
        return Page(items=_states(connection, collection, rows, DEFAULT_PROFILE), next_cursor=cursor)


def unlock(store: Store, actor: str, address: Address) -> UserState:
    with store.database.write() as connection:
        _, user = find_user(connection, address, lock=True)
        users.clear_lockout(connection, user.id)
        audit.record(connection, actor, "user.unlock", collection=address.collection, user_id=user.id)
        return state_of(connection, address)


def reset(store: Store, actor: str, address: Address) -> UserState:
    """Forget the templates and samples of the profile named, or of all. Attempt records and the lockout stay."""
    with store.database.write() as connection:
        collection, user = find_user(connection, address, lock=True)
        for profile in profiles.of_users(connection, [user.id]):
            if address.profile in (None, profile.name):
                profiles.forget(connection, user.id, profile.name)
        attempts.forget_samples(connection, user.id, address.profile)
        if not profiles.of_users(connection, [user.id]):
            users.change(connection, user.id, sealed=None)
        collections.change(connection, collection.id, population_version=collection.population_version + 1)
        audit.record(connection, actor, "user.reset", collection=address.collection, user_id=user.id)
        return state_of(connection, address)


def _states(connection: Connection, collection: Record, rows: Sequence[Record], asked: str) -> list[UserState]:
    definition, now = definition_of(collection.definition), time.time()
    blank = ProfileState(status="enrolling", samples=0, samples_needed=Window().samples_needed(definition.inputs))
    held: defaultdict[int, dict[str, ProfileState]] = defaultdict(dict)
    for profile in profiles.of_users(connection, [user.id for user in rows]):
        held[profile.user_id][profile.name] = _profile_state(profile)

    def state(user: Record) -> UserState:
        bar = bar_of(definition.lockout, user.rejects, user.rejected_at, now)
        profile = held[user.id].get(asked, blank)
        return UserState(
            user=user.name,
            status=profile.status,
            samples_needed=profile.samples_needed,
            template_version=profile.template_version,
            lockout=LockoutState(
                state=bar.reason if bar else "open", rejects=user.rejects, retry_after=bar.retry_after if bar else None
            ),
            profiles=held[user.id],
            created_at=user.created_at,
            seen_at=user.seen_at,
        )

    return [state(user) for user in rows]


def _profile_state(profile: Record) -> ProfileState:
    if profile.shape is None:
        return ProfileState(status="enrolling", samples=profile.samples, samples_needed=profile.samples_needed)
    return ProfileState(
        status="enrolled",
        samples=profile.samples,
        samples_needed=0,
        template_version=profile.template_version,
        shape=json.loads(profile.shape),
        trained_at=profile.trained_at,
        training_pending=profile.due_at is not None,
    )
