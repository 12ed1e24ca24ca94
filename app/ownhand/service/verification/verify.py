"""A verify, from the request to the verdict: load, extract, score, decide and record.

Requests that arrive together take these steps together, and so share the queries, the NumPy calls and the commit.
"""

from typing import NoReturn

from pydantic import BaseModel, Field

from ownhand.matching.calibration import threshold_of
from ownhand.service.extraction import Request, extract_inline, fits_inline
from ownhand.service.names import Address
from ownhand.service.runtime.runtime import Runtime
from ownhand.service.verification.attempt import Attempt
from ownhand.service.verification.decide import UserHistory, decide
from ownhand.service.verification.load import load_attempt, load_each, outdated_profiles
from ownhand.service.verification.record import Job, Recorder, record, record_each
from ownhand.service.verification.score import is_slow, score_attempt, score_attempts, score_samples
from ownhand.service.verification.verdicts import Verdict
from ownhand.storage.rows.verifying.claims import Claim


async def verify(
    runtime: Runtime, address: Address, body: bytes, idempotency_key: bytes | None, *, auto: bool
) -> Verdict:
    """Judge one sample, and commit the attempt's record before giving the verdict."""
    request = Request("verify", address, body, idempotency_key)
    outcome = await runtime.batched(_verify_together, request, gather=True)
    return await _verify_alone(runtime, request, outcome, auto=auto) if isinstance(outcome, Claim) else outcome


async def _verify_together(runtime: Runtime, requests: list[Request]) -> list[Verdict | Claim | Exception]:
    """Give only the claim for a request that would make the others wait, or that turns out to be unusual."""
    # 1. Load each collection and user.
    outcomes: list[Verdict | Claim | Exception] = [*await load_each(runtime, [one.address for one in requests])]

    # 2. Extract an observation of each input.
    positions: dict[Attempt, int] = {}
    for position, (request, claim) in enumerate(zip(requests, outcomes, strict=True)):
        try:
            if isinstance(claim, Claim) and _is_quick(request, claim):
                positions[Attempt(request, claim, extract_inline(claim.definition, request))] = position
        except Exception as error:
            outcomes[position] = error

    # 3. Score it with the user's network.
    jobs = []
    for attempt, assessment in score_attempts(runtime.store.ring, positions).items():
        if isinstance(assessment, Exception):
            outcomes[positions[attempt]] = assessment
        elif assessment.judged:
            attempt.assessment = assessment
            jobs.append(Job(attempt, _decide))

    # 4 and 5. Decide and record, under the users' locks.
    for job, verdict in zip(jobs, await record_each(runtime, jobs) if jobs else (), strict=True):
        outcomes[positions[job.attempt]] = verdict or job.attempt.claim
    return outcomes


def _is_quick(request: Request, claim: Claim) -> bool:
    """Tell whether it can be judged with no worker, and with no write before its record."""
    has_template = any(held.template for held in claim.profiles.values())
    return has_template and fits_inline(request) and not is_slow(claim) and not outdated_profiles(claim)


async def _verify_alone(runtime: Runtime, request: Request, claim: Claim, *, auto: bool) -> Verdict:
    attempt = await load_attempt(runtime, request, claim, add=auto)
    assessment = await score_attempt(runtime, attempt)
    if not auto and not assessment.judged:
        await _refuse_as_not_enrolled(runtime, attempt)
    attempt.assessment = assessment
    return await record(runtime, attempt, _decide)


def _decide(recorder: Recorder, attempt: Attempt, user: UserHistory) -> Verdict:
    return recorder.add(attempt, decide(attempt, user, recorder.now))


async def _refuse_as_not_enrolled(runtime: Runtime, attempt: Attempt) -> NoReturn:
    """Leave a record for the caller's reference to find. It holds no sample, so sending that again isn't a replay."""
    if attempt.submission.reference is not None:
        attempt.idempotency = None
        await record(runtime, attempt, _decide)
    raise attempt.not_enrolled()


class Scores(BaseModel):
    scores: list[float | None] = Field(description="Null for a sample that couldn't be judged.")
    threshold: float
    calibrated: bool
    template_version: int


async def score(runtime: Runtime, address: Address, body: bytes) -> Scores:
    """Give the scores that verify would, with no record, lockout or replay check."""
    attempt = await load_attempt(runtime, Request("score", address, body))
    if not attempt.template_version:
        raise attempt.not_enrolled()
    scores, calibrated = await runtime.enrolling.run(attempt.owner.collection_id, score_samples, attempt)
    return Scores(
        scores=scores,
        threshold=threshold_of(attempt.submission.target_fmr),
        calibrated=calibrated,
        template_version=attempt.template_version,
    )
