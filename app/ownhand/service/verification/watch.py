"""`watch`: adding up the evidence of a signed-in user's session, to notice when someone else takes over."""

import hashlib
import time
from typing import NamedTuple, NotRequired

from pydantic import BaseModel
from sqlalchemy.orm import Session
from typing_extensions import TypedDict

from ownhand.matching import watching
from ownhand.matching.replay import is_replay
from ownhand.matching.watching import State, Tally
from ownhand.service.definitions import definition_of
from ownhand.service.errors import no_user
from ownhand.service.extraction import Body, extract
from ownhand.service.names import Address
from ownhand.service.runtime import metrics
from ownhand.service.runtime.runtime import Runtime
from ownhand.service.verification.attempt import Attempt, Evidence, Idempotency
from ownhand.service.verification.decide import verdict_of
from ownhand.service.verification.load import load, up_to_date
from ownhand.service.verification.lockout import lock_of
from ownhand.service.verification.record import IDEMPOTENCY_SECONDS, attempt_row, open_recent
from ownhand.service.verification.score import Watched, score_watched
from ownhand.service.verification.verdicts import Reason
from ownhand.service.webhooks.events import new_event
from ownhand.storage.encryption import labels
from ownhand.storage.encryption.cipher import Cipher
from ownhand.storage.rows import master_keys, outbox, tables
from ownhand.storage.rows.tables import Reply, User, Watch
from ownhand.storage.store import Store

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


class _Outcome(NamedTuple):
    reply: Watching
    flagged_for: Reason | None = None


async def watch(runtime: Runtime, address: Address, body: bytes, idempotency_key: bytes | None) -> Watching:
    claim = await load(runtime, address)
    submission = await extract(runtime, Body("watch", claim.collection_id, claim.definition, address, body))
    claim = await up_to_date(runtime, submission.address, claim)
    attempt = Attempt(claim, submission, Idempotency.of(idempotency_key, submission.address, body))
    if not attempt.template_version:
        raise attempt.not_enrolled()
    watched = await score_watched(runtime, attempt)
    reply, flagged_for = await runtime.write(_record, runtime.store, attempt, watched)
    if flagged_for:
        metrics.count_decision(address.collection, "reject", flagged_for)
    return reply


def open_state(cipher: Cipher, row: Watch) -> SessionState:
    return SessionState.model_validate_json(cipher.open(labels.of_watch(row.key), row.sealed))


def _record(session: Session, store: Store, attempt: Attempt, watched: Watched) -> _Outcome:
    if not (user := session.get(User, attempt.owner.id, with_for_update={"key_share": True})):
        raise no_user()
    cipher, now, idempotency = store.ring.cipher(attempt.owner), time.time(), attempt.idempotency
    earlier = session.get(Reply, (user.id, idempotency.key), with_for_update=True) if idempotency else None
    if idempotency and earlier and earlier.created_at > now - IDEMPOTENCY_SECONDS:
        return _Outcome(idempotency.open_reply(cipher, earlier.sealed))
    master_keys.declare(session, cipher.ring.writing_id)
    outcome = _update_session(session, cipher, attempt, watched, user, now)
    if idempotency:
        sealed = idempotency.seal_reply(cipher, outcome.reply)
        session.merge(Reply(user_id=user.id, key=idempotency.key, created_at=now, sealed=sealed))
    user.seen_at = now
    return outcome


def _update_session(
    session: Session, cipher: Cipher, attempt: Attempt, watched: Watched, user: User, now: float
) -> _Outcome:
    key = hashlib.sha256(f"{user.id}/{attempt.submission.reference}".encode()).hexdigest()[:32]
    row = session.get(Watch, (user.id, key), with_for_update=True)
    state = open_state(cipher, row) if row else SessionState()
    session.add(row := row or Watch(user_id=user.id, key=key, sealed=b"", expires_at=0))
    reason = None
    if not row.attempt_id:
        reason = _refusal(attempt, user, state, now) or _add_evidence(attempt, watched, user, state, cipher, now)
        row.sealed = cipher.seal(labels.of_watch(key), state.model_dump_json().encode())
    if reason:
        attempt.evidence = Evidence(judged=True, calibrated=watched.calibrated)
        flagged = attempt_row(attempt, verdict_of(attempt, "reject", reason, None), "takeover")
        row.attempt_id = flagged.id
        session.add(tables.Attempt(**flagged._asdict()))
        outbox.add(
            session, [new_event(cipher.ring, "session.takeover", user.id, **attempt.about(flagged.id), reason=reason)]
        )
    row.expires_at = now + (FLAGGED_SECONDS if row.attempt_id else IDLE_SECONDS)
    return _Outcome(
        {"state": "stranger", "attempt_id": row.attempt_id} if row.attempt_id else {"state": state.tally.state}, reason
    )


def _refusal(attempt: Attempt, user: User, state: SessionState, now: float) -> Reason | None:
    """Limit guessing under fresh session ids. It has a count of its own, so it never locks the user out of verify."""
    if state.has_been_owner or state.has_missed:
        return None
    lockout = definition_of(attempt.definition).lockout
    if user.watch_missed_at:
        user.watch_missed_at = min(user.watch_missed_at, now)  # the clock may have been set back
    lock = lock_of(lockout, user.rejects, user.rejected_at, now) or lock_of(
        lockout, user.watch_misses, user.watch_missed_at, now
    )
    return lock.reason if lock else None


def _add_evidence(
    attempt: Attempt, watched: Watched, user: User, state: SessionState, cipher: Cipher, now: float
) -> Reason | None:
    inputs, recent = definition_of(attempt.definition).inputs, open_recent(cipher, user.sealed)
    for evidence, traces in watched.samples:
        is_copy = is_replay(inputs, traces, [*watched.enrolled_traces, recent.accepted, recent.others])
        if not is_copy:
            recent.remember(traces, accepted=False)
        state.tally = watching.add(state.tally, watching.FORGED if is_copy else evidence)
        if not state.has_been_owner and state.tally.state == "owner":
            state.has_been_owner, user.watch_misses = True, 0
        elif not state.has_been_owner and state.has_missed != bool(state.tally.suspicion):
            state.has_missed = not state.has_missed
            user.watch_misses, user.watch_missed_at = max(user.watch_misses + (1 if state.has_missed else -1), 0), now
        if state.tally.state == "stranger":
            break
    user.sealed = cipher.seal(labels.RECENT, recent.to_bytes())
    return "takeover" if state.tally.state == "stranger" else None
