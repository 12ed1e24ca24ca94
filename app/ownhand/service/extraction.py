"""From a request's bytes to observations."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ownhand.inputs.base import MissingExtra, Observation, Unusable
from ownhand.service.bodies import Purpose, check_complexity, parse_body
from ownhand.service.definitions import definition_of
from ownhand.service.errors import Refusal
from ownhand.service.names import Address
from ownhand.service.runtime.runtime import Runtime
from ownhand.service.runtime.workers import PackedList, WorkerLost, WorkerPool, yielding_the_core
from ownhand.storage.store import Store

INLINE_BYTES = 32 * 1024  # a longer body would hold up the event loop for a millisecond or more


class Request(NamedTuple):
    purpose: Purpose
    address: Address
    body: bytes
    idempotency_key: bytes | None = None


@dataclass(slots=True)
class Submission:
    address: Address
    samples: Sequence[dict[str, Any]]
    """Each value is an `Observation` or `Unusable`."""
    target_fmr: float
    reference: str | None
    """The caller's own id for the attempt, or for the watched session."""


async def extract(runtime: Runtime, collection_id: int, definition: str, request: Request) -> Submission:
    """Validate the body and extract its samples. A long body or a heavy input goes to a worker."""
    pool = runtime.scoring if request.purpose in ("verify", "watch") else runtime.enrolling
    if fits_inline(request):
        submission = extract_inline(definition, request)
    else:
        submission = await pool.run(collection_id, _extract_in_worker, definition, request)
    if definition_of(definition).is_heavy:
        await _extract_heavy(pool, collection_id, definition, submission.samples)
    return submission


def fits_inline(request: Request) -> bool:
    return len(request.body) <= INLINE_BYTES


def extract_inline(stored: str, request: Request) -> Submission:
    """Leave the values of heavy inputs as they came."""
    fields, definition = parse_body(request.purpose, stored, request.body), definition_of(stored)
    samples = fields.get("samples") or [fields["sample"]]
    for sample in samples:
        for name, value in sample.items():
            if not (spec := definition.inputs[name]).is_heavy:
                sample[name] = spec.extract(value)
    return Submission(
        request.address.with_profile(fields.get("profile")),
        samples,
        definition.target_for(fields.get("target_fmr")),
        fields.get("reference", fields.get("session")),
    )


@yielding_the_core()
def _extract_in_worker(_store: Store, definition: str, request: Request) -> Submission:
    check_complexity(request.purpose, request.body)
    submission = extract_inline(definition, request)
    submission.samples = PackedList(submission.samples)
    return submission


async def _extract_heavy(
    pool: WorkerPool, collection_id: int, definition: str, samples: Sequence[dict[str, Any]]
) -> None:
    """One job a value, so that a crash in native code costs that sample alone. As many run at once as fit."""
    inputs = definition_of(definition).inputs
    pending = [(sample, name) for sample in samples for name in sample if inputs[name].is_heavy]

    async def extract_some() -> None:
        while pending:
            sample, name = pending.pop()
            try:
                sample[name] = await pool.run_once(collection_id, _extract, definition, name, sample[name])
            except WorkerLost:
                sample[name] = Unusable("poor_quality", "The capture couldn't be read.", retryable=False)

    try:
        await asyncio.gather(*(extract_some() for _ in pending[: pool.width]))
    except MissingExtra as error:
        raise Refusal("not_installed", str(error)) from None
    finally:
        pending.clear()  # after a failure, the others stop too


def _extract(_store: Store, definition: str, name: str, value: Any) -> Observation | Unusable:
    return definition_of(definition).inputs[name].extract(value)
