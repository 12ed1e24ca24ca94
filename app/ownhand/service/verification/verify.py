"""A verify, from the request to the verdict: load, extract, score, decide and record.

Requests that arrive together take these steps together, and so share the queries, the NumPy calls and the commit.
"""

from typing import NoReturn

from pydantic import BaseModel, Field

from ownhand.matching.calibration import threshold_of
from ownhand.service.extraction import Request, extract_inline, fits_inline
from ownhand.service.names import Address
from ownhand.service.runtime.runtime import Runtime
from ownhand.service.verification.attempt import Assessment, Attempt
from ownhand.service.verification.decide import UserHistory, decide
from ownhand.service.verification.load import load_attempt, load_each, outdated_profiles
from ownhand.service.verification.record import Recorder, record
from ownhand.service.verification.score import is_slow, score_attempt, score_attempts, score_samples
from ownhand.service.verification.verdicts import Verdict
from ownhand.storage.rows.claims import Claim


async def verify(
    runtime: Runtime, address: Address, body: bytes, idempotency_key: bytes | None, *, auto: bool
) -> Verdict:
    """Judge one sample, and commit the attempt's record before giving the verdict."""
    request = Request("verify", address, body, idempotency_key)
    attempt = await runtime.batched(_load_and_score, request)
    if isinstance(attempt, Claim):  # it needs a worker or a write first, for which the others shouldn't wait
        attempt = await load_attempt(runtime, request, attempt, add=auto)
        attempt.assessment = await score_attempt(runtime, attempt)
    if not auto and not attempt.assessment.judged:
        await _refuse_as_not_enrolled(runtime, attempt)
    return await record(runtime, attempt, _decide)


async def _load_and_score(runtime: Runtime, requests: list[Request]) -> list[Attempt | Claim | Exception]:
    """Give a scored attempt for each request that is quick, and only the claim for the others."""
    outcomes: list[Attempt | Claim | Exception] = [*await load_each(runtime, [one.address for one in requests])]
    by_collection: dict[int, dict[int, Attempt]] = {}
    for at, (request, claim) in enumerate(zip(requests, outcomes, strict=True)):
        try:
            if isinstance(claim, Claim) and _is_quick(request, claim):
                attempt = Attempt(request, claim, extract_inline(claim.definition, request))
                outcomes[at] = by_collection.setdefault(claim.collection_id, {})[at] = attempt
        except Exception as error:
            outcomes[at] = error
    ring = runtime.store.ring
    for attempts in by_collection.values():
        for at, assessment in zip(attempts, score_attempts(ring, [*attempts.values()]), strict=True):
            if isinstance(assessment, Exception):
                outcomes[at] = assessment
            else:
                attempts[at].assessment = assessment
    return outcomes


def _is_quick(request: Request, claim: Claim) -> bool:
    return bool(claim.profiles) and fits_inline(request) and not is_slow(claim) and not outdated_profiles(claim)


def _decide(recorder: Recorder, attempt: Attempt, user: UserHistory) -> Verdict:
    return recorder.add(attempt, decide(attempt, user, recorder.now))


async def _refuse_as_not_enrolled(runtime: Runtime, attempt: Attempt) -> NoReturn:
    """Leave a record for the caller's reference to find. It holds no sample, so sending that again isn't a replay."""
    refusal = attempt.not_enrolled()
    if attempt.submission.reference is not None:
        attempt.idempotency, attempt.assessment = None, Assessment()
        await record(runtime, attempt, _decide)
    raise refusal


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
