"""`confirm`: another factor proved that an attempt was the user's."""

import time
from functools import partial
from typing import Literal, NamedTuple, NotRequired, TypeAlias, cast

from sqlalchemy.orm import Session
from typing_extensions import TypedDict

from ownhand.inputs.base import Fault
from ownhand.matching.window import unpack_observations
from ownhand.service.enrolment.borrowing import LIKE_THE_OWNER
from ownhand.service.enrolment.commit import commit, train_and_commit
from ownhand.service.enrolment.forget import forget
from ownhand.service.enrolment.train import ProfileUpdate, TrainingJob
from ownhand.service.errors import Refusal
from ownhand.service.lookup import find_user
from ownhand.service.names import Address
from ownhand.service.runtime.runtime import Runtime
from ownhand.storage.encryption import labels
from ownhand.storage.rows import audit
from ownhand.storage.rows.ids import time_of
from ownhand.storage.rows.tables import Attempt, AttemptSample, Collection, User
from ownhand.storage.rows.verifying import watches
from ownhand.storage.store import Store

CONFIRM_SECONDS = 15 * 60

WhyNot: TypeAlias = Literal[
    "already_confirmed", "expired", "replay", "duplicate", "reset", "too_many_profiles", "takeover", Fault
]


class Confirmation(TypedDict):
    learned: bool
    reason: NotRequired[WhyNot]


class _Found(NamedTuple):
    collection: Collection
    user: User
    attempt: Attempt
    sample: AttemptSample | None

    @property
    def refusal(self) -> WhyNot | None:
        if self.attempt.confirmed_at is not None:
            return "already_confirmed"
        if self.attempt.fault == "takeover":  # its session stays a stranger's until then, however long that takes
            return None
        return "expired" if time_of(self.attempt.id) < time.time() - CONFIRM_SECONDS else None


async def confirm(runtime: Runtime, address: Address, attempt_id: str) -> Confirmation:
    """Clear the lockout and learn from the sample. A first template is trained at once, and later ones are queued."""
    found = await runtime.read(_find, address, attempt_id, False)
    if found.refusal or not found.sample:
        return await runtime.write(_confirm, address, attempt_id)
    packed = runtime.store.ring.cipher(found.user.owner).open(labels.of_sample(attempt_id), found.sample.sealed)
    sample = {name: held[0] for name, held in unpack_observations(packed).items()}
    collection, attempt = found.collection, found.attempt
    lender = attempt.scored_on if (attempt.score or 0) >= LIKE_THE_OWNER else None
    job = TrainingJob(
        collection.id, address.user, attempt.profile, "if_outdated", [sample], collection.definition, attempt_id, lender
    )
    _, confirmation = await train_and_commit(runtime, job, partial(_learn_and_confirm, address, attempt_id))
    return confirmation


def _find(session: Session, address: Address, attempt_id: str, lock: bool) -> _Found:
    collection, user = find_user(session, address, lock=lock)
    attempt = session.get(Attempt, (collection.id, attempt_id))
    if attempt is None or attempt.user_id != user.id:
        raise Refusal("attempt_not_found", "This user has no such attempt.")
    return _Found(collection, user, attempt, session.get(AttemptSample, attempt_id, with_for_update=lock or None))


def _learn_and_confirm(
    address: Address, attempt_id: str, session: Session, store: Store, update: ProfileUpdate
) -> Confirmation | Literal["stale"]:
    found = _find(session, address, attempt_id, lock=True)
    if found.refusal or not found.sample:  # another call, or a reset, came first
        return _confirm(session, address, attempt_id)
    outcome = commit(session, store, update)
    if outcome == "stale":
        return outcome
    _mark_confirmed(session, found)
    if outcome == "too_many_profiles":
        return {"learned": False, "reason": outcome}
    for name in update.replaced:  # the other profiles know only the old text
        forget(session, store.ring, found.collection, found.user, lambda other: other != update.profile, name)
        audit.record(session, audit.SERVICE, "user.text_changed", address.collection, found.user.id, name)
    if update.added:
        return {"learned": True}
    return {"learned": False, "reason": update.skipped[0].reason if update.skipped else "duplicate"}


def _confirm(session: Session, address: Address, attempt_id: str) -> Confirmation:
    """Confirm an attempt that has no sample to learn from."""
    found = _find(session, address, attempt_id, lock=True)
    if found.refusal:
        return {"learned": False, "reason": found.refusal}
    _mark_confirmed(session, found)
    return {"learned": False, "reason": cast(WhyNot, found.attempt.fault or "reset")}


def _mark_confirmed(session: Session, found: _Found) -> None:
    found.attempt.confirmed_at = time.time()
    found.user.unlock()
    if found.attempt.fault == "takeover":
        watches.end_flagged(session, found.user.id, found.attempt.id)
    if found.sample:
        session.delete(found.sample)
