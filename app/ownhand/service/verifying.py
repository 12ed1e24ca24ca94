"""Judging samples against a user's template: `verify`, `auto` and `score`."""

import asyncio
import hashlib
import time
from collections.abc import Sequence
from typing import NamedTuple

from pydantic import BaseModel, Field

from ownhand.inputs.base import Unusable
from ownhand.matching.calibration import threshold_of
from ownhand.matching.replay import traces_of, unpack_traces
from ownhand.matching.template import Template
from ownhand.matching.window import Extracted, Window, pack_observations, whole
from ownhand.service import metrics
from ownhand.service.definitions import Definition, definition_of
from ownhand.service.errors import CollectionNotFound, InvalidRequest, NotEnrolled, UserNotFound
from ownhand.service.intake import Submission, take_in
from ownhand.service.names import Address
from ownhand.service.runtime import Runtime
from ownhand.service.settling import Attempt, Idempotency
from ownhand.service.verdicts import Verdict
from ownhand.storage import collections, places, users, verifying
from ownhand.storage.errors import Unavailable
from ownhand.storage.sealing import Owner, Vault
from ownhand.storage.store import Store
from ownhand.storage.tables import new_id
from ownhand.storage.verifying import Claim

_INLINE_TEMPLATE_BYTES = 256 * 1024  # a larger network would hold up the event loop


class Scores(BaseModel):
    scores: list[float | None] = Field(description="Null for a sample that couldn't be judged.")
    threshold: float
    calibrated: bool
    template_version: int


class _Judged(NamedTuple):
    outcomes: list[float | Unusable]
    calibrated: bool


async def verify(
    runtime: Runtime, address: Address, body: bytes, idempotency_key: bytes | None, *, auto: bool
) -> Verdict:
    """Judge one sample, and commit the attempt's record before giving the verdict."""
    claim = await _look_up(runtime, address)
    await _in_step()
    definition = definition_of(claim.definition)
    submission = await take_in(runtime.judging, "verify", claim.definition, address, body)
    target_fmr = _target(definition, submission)
    user_id = claim.user_id
    if user_id is None:
        if not auto:
            raise UserNotFound
        user_id = await runtime.query(_add_user, address, claim)

    await _in_step()
    profile = submission.address.profile_or_default
    owner = Owner(claim.collection_id, user_id, address.user)
    vault = runtime.store.ring.vault(owner)
    attempt = Attempt(
        owner=owner,
        vault=vault,
        profile=profile,
        definition=definition,
        threshold=threshold_of(target_fmr),
        reference=submission.reference,
        idempotency=_idempotency(idempotency_key, profile, body),
        enrolled_traces=[
            unpack_traces(vault.open(places.of_part("traces", name), held.parts.get("traces", b"")))
            for name, held in claim.profiles.items()
        ],
        samples_needed=_samples_needed(claim, profile),
    )

    await _in_step()
    sample = whole(submission.samples[0])
    attempt.fault = sample if isinstance(sample, Unusable) else None
    if not auto or _has_template(claim, profile):
        (outcome,), attempt.calibrated = await _judge(runtime, claim, vault, submission, target_fmr, inline=True)
        attempt.template_version = claim.profiles[profile].template_version
        attempt.score, attempt.fault = (None, outcome) if isinstance(outcome, Unusable) else (outcome, None)
    await _in_step()
    if not isinstance(sample, Unusable) and not attempt.fault:
        observations = {name: [observation] for name, observation in sample.items()}
        attempt.sample, attempt.traces = pack_observations(observations), traces_of(definition.inputs, observations)

    verdict, is_new = await runtime.ledger.enter(attempt)
    if is_new:
        metrics.count_decision(address.collection, verdict["decision"], verdict["reason"])
    return verdict


async def score(runtime: Runtime, address: Address, body: bytes) -> Scores:
    """Give the scores that verify would, with no record, lockout or replay check."""
    claim = await _look_up(runtime, address)
    submission = await take_in(runtime.enrolling, "score", claim.definition, address, body)
    if claim.user_id is None:
        raise UserNotFound
    vault = runtime.store.ring.vault(Owner(claim.collection_id, claim.user_id, address.user))
    target_fmr = definition_of(claim.definition).target_fmr
    outcomes, calibrated = await _judge(runtime, claim, vault, submission, target_fmr, inline=False)
    return Scores(
        scores=[None if isinstance(outcome, Unusable) else outcome for outcome in outcomes],
        threshold=threshold_of(target_fmr),
        calibrated=calibrated,
        template_version=claim.profiles[submission.address.profile_or_default].template_version,
    )


async def _in_step() -> None:
    """Let concurrent verifies take each step together. Its code stays in the processor's cache, which gains a fifth."""
    await asyncio.sleep(0)


async def _look_up(runtime: Runtime, address: Address) -> Claim:
    claim = await verifying.look_up(runtime.direct, address.collection, address.user)
    if claim is None:
        raise CollectionNotFound
    return claim


def _target(definition: Definition, submission: Submission) -> float:
    target_fmr = submission.target_fmr or definition.target_fmr
    if target_fmr > definition.target_fmr:
        raise InvalidRequest("target_fmr", f"can only be stricter than the collection's, {definition.target_fmr:g}.")
    return target_fmr


def _has_template(claim: Claim, profile: str) -> bool:
    return profile in claim.profiles and "template" in claim.profiles[profile].parts


def _samples_needed(claim: Claim, profile: str) -> int:
    held = claim.profiles.get(profile)
    return held.samples_needed if held else Window().samples_needed(definition_of(claim.definition).inputs)


def _idempotency(key: bytes | None, profile: str, body: bytes) -> Idempotency | None:
    if key is None:
        return None
    request = hashlib.sha256(f"{profile}/".encode() + body).digest()
    return Idempotency(hashlib.sha256(key).hexdigest()[:32], request)


def _add_user(store: Store, address: Address, claim: Claim) -> int:
    """Make a user with no samples, for an attempt to belong to."""
    with store.database.write() as connection:
        collection = collections.find(connection, address.collection, lock=True)
        if collection is None or (collection.id, collection.definition) != (claim.collection_id, claim.definition):
            raise Unavailable("The collection changed meanwhile.")
        if user := users.find(connection, collection.id, address.user):
            return int(user.id)
        owner = Owner(collection.id, new_id(), address.user)
        users.add(connection, owner, time.time())
        return owner.id


async def _judge(
    runtime: Runtime, claim: Claim, vault: Vault, submission: Submission, target_fmr: float, *, inline: bool
) -> _Judged:
    profile = submission.address.profile_or_default
    if not _has_template(claim, profile):
        raise NotEnrolled(f"This profile has no template yet. Samples still needed: {_samples_needed(claim, profile)}.")
    packed = vault.open(places.of_part("template", profile), claim.profiles[profile].parts["template"])
    job = (claim.definition, packed, submission.samples, target_fmr)
    if not inline:
        return await runtime.enrolling.run(_forward, *job)
    if len(packed) > _INLINE_TEMPLATE_BYTES or definition_of(claim.definition).is_heavy:
        return await runtime.judging.run(_forward, *job)
    return _forward(*job)


def _forward(definition: str, packed: bytes, samples: Sequence[Extracted], target_fmr: float) -> _Judged:
    """Rebuild the network from the template, and pass the usable samples through it."""
    template = Template.from_bytes(packed, definition_of(definition).inputs)
    checked = [one if isinstance(one, Unusable) else template.objection(one) or one for one in map(whole, samples)]
    scores = iter(template.score([one for one in checked if not isinstance(one, Unusable)]).tolist())
    outcomes = [one if isinstance(one, Unusable) else next(scores) for one in checked]
    return _Judged(outcomes, template.calibrated(target_fmr))
