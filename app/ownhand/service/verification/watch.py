"""`watch`: adding up the evidence of a signed-in user's session, to notice when someone else takes over."""

import hashlib
from functools import partial
from typing import NotRequired

from pydantic import BaseModel
from typing_extensions import TypedDict

from ownhand.matching import watching
from ownhand.matching.watching import State, Tally
from ownhand.service.extraction import Request
from ownhand.service.names import Address
from ownhand.service.runtime.runtime import Runtime
from ownhand.service.verification.attempt import Assessment, Attempt
from ownhand.service.verification.decide import Decided, UserHistory, verdict_of
from ownhand.service.verification.load import load_attempt
from ownhand.service.verification.lockout import lock_of
from ownhand.service.verification.record import Recorder, record
from ownhand.service.verification.score import Watched, score_watched
from ownhand.service.verification.verdicts import Reason
from ownhand.storage.encryption import labels
from ownhand.storage.encryption.cipher import Cipher
from ownhand.storage.rows.verifying.recording import LockedUser, WatchRow

IDLE_SECONDS = 86_400  # after which a session is forgotten
FLAGGED_SECONDS = 30 * 86_400  # the same for one that is a stranger's


class Watching(TypedDict):
    """`owner` isn't an accept: it says only that nothing has changed since the user signed in."""

    state: State
    attempt_id: NotRequired[str]


class SessionState(BaseModel):
    tally: Tally = Tally()
    has_been_owner: bool = False
    has_missed: bool = False
    """Whether it counts toward the user's `watch_misses`, as a new session does while it has any suspicion."""


async def watch(runtime: Runtime, address: Address, body: bytes, idempotency_key: bytes | None) -> Watching:
    attempt = await load_attempt(runtime, Request("watch", address, body, idempotency_key))
    if not attempt.template_version:
        raise attempt.not_enrolled()
    watched = await score_watched(runtime, attempt)
    attempt.session = hashlib.sha256(f"{attempt.owner.id}/{attempt.submission.reference}".encode()).hexdigest()[:32]
    return await record(runtime, attempt, partial(_update_session, watched, attempt.session))


def open_session(cipher: Cipher, key: str, sealed: bytes) -> SessionState:
    return SessionState.model_validate_json(cipher.open(labels.of_watch(key), sealed))


def _update_session(watched: Watched, key: str, recorder: Recorder, attempt: Attempt, user: UserHistory) -> Watching:
    cipher, now, row = attempt.cipher(recorder.ring), recorder.now, recorder.watches.get((user.row.id, key))
    state = open_session(cipher, key, row.sealed) if row else SessionState()
    attempt_id = row.attempt_id if row else None
    if not attempt_id and (
        reason := _guessing_limit(attempt, user.row, state, now) or _add_evidence(attempt, watched, user, state, now)
    ):
        attempt.assessment = Assessment(judged=True, calibrated=watched.calibrated)
        flagged = Decided(verdict_of(attempt, "reject", reason, None), "takeover", None)
        attempt_id = recorder.add(attempt, flagged)["attempt_id"]
    sealed = cipher.seal(labels.of_watch(key), state.model_dump_json().encode())
    expires_at = now + (FLAGGED_SECONDS if attempt_id else IDLE_SECONDS)
    recorder.watches[user.row.id, key] = WatchRow(user.row.id, key, expires_at, sealed, attempt_id)
    return {"state": "stranger", "attempt_id": attempt_id} if attempt_id else {"state": state.tally.state}


def _guessing_limit(attempt: Attempt, user: LockedUser, state: SessionState, now: float) -> Reason | None:
    """Limit guessing under fresh session ids. It has a count of its own, so it never locks the user out of verify."""
    if state.has_been_owner or state.has_missed:
        return None
    lockout = attempt.definition.lockout
    if user.watch_missed_at:
        user.watch_missed_at = min(user.watch_missed_at, now)  # the clock may have been set back
    lock = lock_of(lockout, user.rejects, user.rejected_at, now) or lock_of(
        lockout, user.watch_misses, user.watch_missed_at, now
    )
    return lock.reason if lock else None


def _add_evidence(
    attempt: Attempt, watched: Watched, history: UserHistory, state: SessionState, now: float
) -> Reason | None:
    inputs, user, recent = attempt.definition.inputs, history.row, history.recent
    for evidence, trace in watched.samples:
        is_copy = history.has_seen(inputs, trace, watched.enrolled_traces)
        if not is_copy:
            recent.remember(trace, accepted=False)
        state.tally = watching.add(state.tally, watching.FORGED if is_copy else evidence)
        if not state.has_been_owner and state.tally.state == "owner":
            state.has_been_owner, user.watch_misses = True, 0
        elif not state.has_been_owner and state.has_missed != bool(state.tally.suspicion):
            state.has_missed = not state.has_missed
            user.watch_misses, user.watch_missed_at = max(user.watch_misses + (1 if state.has_missed else -1), 0), now
        if state.tally.state == "stranger":
            break
    return "takeover" if state.tally.state == "stranger" else None
