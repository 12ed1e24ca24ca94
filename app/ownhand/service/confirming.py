"""`confirm`: another factor proved that an attempt was the user's."""

import time
from functools import partial
from typing import Literal, NamedTuple, NotRequired, TypeAlias

from sqlalchemy import Connection
from typing_extensions import TypedDict

from ownhand.inputs.base import Fault
from ownhand.matching.window import Extracted, unpack_observations
from ownhand.service.committing import commit
from ownhand.service.drafting import Draft
from ownhand.service.enrolling import learn
from ownhand.service.errors import AttemptNotFound, TooManyProfiles
from ownhand.service.finding import find_user
from ownhand.service.names import Address
from ownhand.service.runtime import Runtime
from ownhand.storage import attempts, places, users
from ownhand.storage.database import Record
from ownhand.storage.store import Store
from ownhand.storage.time_ids import time_of

CONFIRM_SECONDS = 15 * 60

WhyNot: TypeAlias = Literal["already_confirmed", "expired", "replay", "duplicate", "reset", "too_many_profiles", Fault]


class Confirmation(TypedDict):
    learned: bool
    reason: NotRequired[WhyNot]


class _Spent(Exception):
    """The attempt can't be confirmed any more. The argument says why."""


class _NoSample(Exception):
    """The attempt can be confirmed, but left nothing to learn from. The argument says why."""


class _Confirmable(NamedTuple):
    collection: Record
    profile: str
    sample: Extracted


async def confirm(runtime: Runtime, address: Address, attempt_id: str) -> Confirmation:
    """Clear the lockout and learn from the sample. A first template is trained at once, and later ones are queued."""
    try:
        why_not = await _confirm(runtime, address, attempt_id)
    except _Spent as spent:
        why_not = spent.args[0]
    return {"learned": False, "reason": why_not} if why_not else {"learned": True}


async def _confirm(runtime: Runtime, address: Address, attempt_id: str) -> WhyNot | None:
    try:
        collection, profile, sample = await runtime.query(_read, address, attempt_id)
        store_draft = partial(_commit_with_sample, address=address, attempt_id=attempt_id)
        made = await learn(runtime, collection, address._replace(profile=profile), [sample], "first", store_draft)
    except (_NoSample, TooManyProfiles) as why:
        await runtime.query(_commit_alone, address, attempt_id)
        return why.args[0] if isinstance(why, _NoSample) else "too_many_profiles"
    if made.added:
        return None
    return made.skipped[0].reason if made.skipped else "duplicate"


def _read(store: Store, address: Address, attempt_id: str) -> _Confirmable:
    with store.database.read() as connection:
        collection, user, attempt = _open_attempt(connection, address, attempt_id, lock=False)
    packed = store.ring.vault(users.owner_of(user)).open(places.of_sample(attempt_id), _sample_of(attempt))
    return _Confirmable(
        collection, attempt.profile, {name: held[0] for name, held in unpack_observations(packed).items()}
    )


def _commit_with_sample(store: Store, made: Draft, *, address: Address, attempt_id: str) -> bool:
    with store.database.write() as connection:
        _, user, attempt = _open_attempt(connection, address, attempt_id, lock=True)
        _sample_of(attempt)  # a reset may have taken it since
        stored = commit(store, connection, made)
        if stored:
            _mark(connection, user, attempt_id)
        return stored


def _commit_alone(store: Store, address: Address, attempt_id: str) -> None:
    with store.database.write() as connection:
        _, user, _ = _open_attempt(connection, address, attempt_id, lock=True)
        _mark(connection, user, attempt_id)


def _open_attempt(
    connection: Connection, address: Address, attempt_id: str, *, lock: bool
) -> tuple[Record, Record, Record]:
    collection, user = find_user(connection, address, lock=lock)
    attempt = attempts.find(connection, collection.id, user.id, attempt_id)
    if attempt is None:
        raise AttemptNotFound
    if attempt.confirmed_at is not None:
        raise _Spent("already_confirmed")
    if time_of(attempt_id) < time.time() - CONFIRM_SECONDS:
        raise _Spent("expired")
    return collection, user, attempt


def _sample_of(attempt: Record) -> bytes:
    if attempt.sealed is None:
        raise _NoSample(attempt.flaw or "reset")
    return bytes(attempt.sealed)


def _mark(connection: Connection, user: Record, attempt_id: str) -> None:
    attempts.confirm(connection, user.collection_id, attempt_id, time.time())
    users.clear_lockout(connection, user.id)
