"""Step 5: locking the users of a batch of attempts, and committing what was decided."""

import asyncio
import time
from collections.abc import Callable
from typing import Any, NamedTuple, Self, TypeVar

from ownhand.matching.replay import Recent
from ownhand.service.definitions import Definition
from ownhand.service.errors import no_user
from ownhand.service.runtime import metrics
from ownhand.service.runtime.batching import each
from ownhand.service.runtime.runtime import Runtime
from ownhand.service.verification.attempt import Attempt
from ownhand.service.verification.decide import Decided, UserHistory
from ownhand.service.verification.verdicts import Reason, Verdict
from ownhand.service.webhooks.events import new_event
from ownhand.storage.database import WAIT_SECONDS
from ownhand.storage.driver import Transaction
from ownhand.storage.encryption import labels
from ownhand.storage.encryption.cipher import Cipher, KeyRing
from ownhand.storage.errors import Unavailable
from ownhand.storage.rows import master_keys
from ownhand.storage.rows.audit import SERVICE
from ownhand.storage.rows.ids import time_id
from ownhand.storage.rows.verifying import recording
from ownhand.storage.rows.verifying.recording import LockedUser, NewAttempt, NewRows, WatchRow

Reply = TypeVar("Reply")

IDEMPOTENCY_SECONDS = 300
POLL_SECONDS = 0.002  # for a user whom another replica has locked


class Job(NamedTuple):
    attempt: Attempt
    decide: Callable[["Recorder", Attempt, UserHistory], Any]


async def record(
    runtime: Runtime, attempt: Attempt, decide: Callable[["Recorder", Attempt, UserHistory], Reply]
) -> Reply:
    """Call `decide` under the user's lock, and give its reply once all that it added is on disk."""
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        reply: Reply | None = await runtime.batched(record_each, Job(attempt, decide))
        if reply is not None:
            return reply
        if time.monotonic() > deadline:
            raise Unavailable("The user stayed locked.")
        await asyncio.sleep(POLL_SECONDS)


async def record_each(runtime: Runtime, jobs: list[Job]) -> list[Any]:
    """Decide in the order of arrival, in one transaction. None means that the user is locked elsewhere."""
    async with runtime.driver.transaction() as transaction:
        recorder = await Recorder.begin(transaction, runtime.store.ring, [job.attempt for job in jobs])
        replies = each(recorder.reply_to, jobs)
        await recorder.write(transaction)
    for collection, verdict in recorder.added:
        metrics.count_decision(collection, verdict["decision"], verdict["reason"])
    return replies


class Recorder:
    def __init__(self, ring: KeyRing) -> None:
        self.now, self.ring = time.time(), ring
        self.added: list[tuple[str, Verdict]] = []
        self.watches: dict[tuple[int, str], WatchRow] = {}
        """By user and session. All are written back."""
        self._locked: dict[int, LockedUser] = {}
        self._locked_elsewhere: set[int] = set()
        self._histories: dict[int, tuple[Cipher, UserHistory]] = {}
        self._replies: dict[tuple[int, str], bytes] = {}
        self._new = NewRows([], [], [], [], [])

    @classmethod
    async def begin(cls, transaction: Transaction, ring: KeyRing, attempts: list[Attempt]) -> Self:
        """Lock the users, and read their watched sessions and the replies given under their idempotency keys."""
        self, user_ids = cls(ring), {attempt.owner.id for attempt in attempts}
        await master_keys.declare_by_driver(transaction, ring.writing_id)
        self._locked = await recording.lock_users(transaction, user_ids)
        if missing := user_ids - self._locked.keys():
            self._locked_elsewhere = await recording.existing(transaction, missing)
            attempts = [attempt for attempt in attempts if attempt.owner.id not in missing]
        if keys := {(one.owner.id, one.idempotency.key) for one in attempts if one.idempotency}:
            self._replies = await recording.replies_since(transaction, [*keys], self.now - IDEMPOTENCY_SECONDS)
        if sessions := {(one.owner.id, one.session) for one in attempts if one.session}:
            self.watches = await recording.lock_watches(transaction, [*sessions])
        return self

    def reply_to(self, job: Job) -> Any:
        attempt, user_id = job.attempt, job.attempt.owner.id
        if user_id not in self._locked:
            if user_id in self._locked_elsewhere:
                return None
            raise no_user()
        if user_id not in self._histories:
            cipher, row = attempt.cipher(self.ring), self._locked[user_id]
            self._histories[user_id] = cipher, UserHistory(row, open_recent(attempt.definition, cipher, row.sealed))
        cipher, history = self._histories[user_id]
        if not (idempotency := attempt.idempotency):
            return job.decide(self, attempt, history)
        if sealed := self._replies.get((user_id, idempotency.key)):
            return idempotency.open_reply(cipher, sealed)
        reply = job.decide(self, attempt, history)
        sealed = self._replies[user_id, idempotency.key] = idempotency.seal_reply(cipher, reply)
        self._new.replies.append((user_id, idempotency.key, self.now, sealed))
        return reply

    def add(self, attempt: Attempt, decided: Decided) -> Verdict:
        (verdict, fault, new_lock), user_id, assessment = decided, attempt.owner.id, attempt.assessment
        attempt_id = verdict["attempt_id"]
        self._new.attempts.append(_attempt_row(attempt, verdict, fault))
        if assessment.observations and fault != "replay":
            sealed = attempt.cipher(self.ring).seal(labels.of_sample(attempt_id), assessment.observations)
            self._new.samples.append((attempt_id, user_id, sealed))
        if fault or new_lock:
            self._add_events(attempt, decided)
        self.added.append((attempt.submission.address.collection, verdict))
        return verdict

    def _add_events(self, attempt: Attempt, decided: Decided) -> None:
        (verdict, fault, lock), user_id, events = decided, attempt.owner.id, self._new.events
        about = attempt.about(verdict["attempt_id"])
        if fault == "takeover":
            events.append(new_event(self.ring, "session.takeover", user_id, **about, reason=verdict["reason"]))
        elif fault in ("replay", "automated"):
            events.append(
                new_event(self.ring, "attempt.replay" if fault == "replay" else "attempt.automated", user_id, **about)
            )
        if lock:
            events.append(
                new_event(self.ring, "user.locked", user_id, **about, state=lock.reason, retry_after=lock.retry_after)
            )
            collection = attempt.submission.address.collection
            self._new.audit.append((time_id(self.now), SERVICE, "user.lock", collection, user_id, lock.reason))

    async def write(self, transaction: Transaction) -> None:
        for cipher, history in self._histories.values():
            history.row.sealed = cipher.seal(labels.RECENT, history.recent.to_bytes())
        users = [history.row for _, history in self._histories.values()]
        await recording.write(transaction, self._new, users, [*self.watches.values()], self.now)


def _attempt_row(attempt: Attempt, verdict: Verdict, fault: Reason | None) -> NewAttempt:
    return NewAttempt(
        attempt.owner.collection_id,
        verdict["attempt_id"],
        attempt.owner.id,
        attempt.profile,
        attempt.submission.reference,
        fault,
        None if verdict["score"] is None else attempt.assessment.scored_on,
        verdict["decision"],
        verdict["reason"],
        verdict.get("detail"),
        verdict["score"],
        verdict["threshold"],
        verdict["calibrated"],
        verdict["template_version"],
    )


def open_recent(definition: Definition, cipher: Cipher, sealed: bytes | None) -> Recent:
    return Recent.from_bytes(definition.inputs, cipher.open(labels.RECENT, sealed)) if sealed else Recent({}, {})
