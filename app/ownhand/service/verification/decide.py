"""Step 4: lockout, the replay check and the threshold. It reads and writes nothing."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ownhand.inputs.base import Input
from ownhand.matching.calibration import threshold_of
from ownhand.matching.replay import Recent, Trace, Traces, is_replay
from ownhand.service.verification.attempt import Assessment, Attempt
from ownhand.service.verification.lockout import Lock, lock_of
from ownhand.service.verification.verdicts import Decision, Reason, Verdict
from ownhand.storage.rows.ids import time_id
from ownhand.storage.rows.verifying.recording import LockedUser


@dataclass(slots=True)
class UserHistory:
    """What earlier attempts have left. `decide` updates it."""

    row: LockedUser
    recent: Recent

    def has_seen(self, inputs: Mapping[str, Input], trace: Trace, enrolled: Sequence[Traces]) -> bool:
        """Tell whether the sample is a replay, of an enrolled one or of a recent attempt's."""
        return is_replay(inputs, trace, [*enrolled, self.recent.accepted, self.recent.others])


class Decided(NamedTuple):
    verdict: Verdict
    fault: Reason | None
    """Why the sample can't be learned from, whatever the decision."""
    new_lock: Lock | None


def decide(attempt: Attempt, user: UserHistory, now: float) -> Decided:
    definition, assessment, row = attempt.definition, attempt.assessment, user.row
    if row.rejected_at and row.rejected_at > now:  # the clock was set back, or another replica's is ahead
        row.rejected_at = now
    lock = lock_of(definition.lockout, row.rejects, row.rejected_at, now)
    fault: Reason | None = assessment.unusable.reason if assessment.unusable else None
    if user.has_seen(definition.inputs, assessment.trace, assessment.enrolled_traces):
        fault = "replay"
    passes = assessment.score is not None and assessment.score >= threshold_of(attempt.submission.target_fmr)
    decision, reason = (
        _judge(lock, fault, passes)
        if assessment.judged
        else ("enrolling", _reason_while_enrolling(assessment, lock, fault, passes))
    )

    new_lock = None
    is_miss = decision == "reject" or (decision == "enrolling" and assessment.score is not None and reason)
    if decision == "accept":
        row.rejects, row.rejected_at, row.watch_misses = 0, None, 0
    elif is_miss and definition.lockout and not lock:
        row.rejects, row.rejected_at = row.rejects + 1, now
        new_lock = lock_of(definition.lockout, row.rejects, now, now)
    if fault is None:
        user.recent.remember(assessment.trace, accepted=passes and not lock)
    return Decided(verdict_of(attempt, decision, reason, lock), fault, new_lock)


def _judge(lock: Lock | None, fault: Reason | None, passes: bool) -> tuple[Decision, Reason | None]:
    if lock:
        return "reject", lock.reason
    if fault:
        return "reject" if fault in ("replay", "automated") else "retry", fault
    return ("accept", None) if passes else ("reject", "mismatch")


def _reason_while_enrolling(
    assessment: Assessment, lock: Lock | None, fault: Reason | None, passes: bool
) -> Reason | None:
    """Give the reason that goes with `enrolling`. A new device's score is a guess, which lockout limits."""
    if assessment.score is None:
        return fault
    return _judge(lock, fault, passes)[1]


def verdict_of(attempt: Attempt, decision: Decision, reason: Reason | None, lock: Lock | None) -> Verdict:
    assessment, unusable = attempt.assessment, attempt.assessment.unusable
    verdict: Verdict = {
        "decision": decision,
        "reason": reason,
        "retryable": decision == "retry" and reason != "no_timing" and bool(unusable and unusable.retryable),
        # A score beside any other reason would tell a forger how close they came, or be mistaken for an accept.
        "score": assessment.score if reason in (None, "mismatch") else None,
        "threshold": threshold_of(attempt.submission.target_fmr),
        "calibrated": assessment.calibrated,
        "template_version": attempt.template_version if assessment.judged else None,
        "attempt_id": time_id(time.time()),
    }
    if unusable and reason == unusable.reason:
        verdict["detail"] = unusable.detail
    if decision == "enrolling":
        verdict["samples_needed"] = attempt.samples_needed
    if lock and lock.retry_after and reason == lock.reason:
        verdict["retry_after"] = lock.retry_after
    return verdict
