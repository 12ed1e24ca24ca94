"""Step 3: decrypting the template, and passing the sample through the user's network."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple, TypeVar

from ownhand.inputs.base import Observation, Unusable
from ownhand.matching import watching
from ownhand.matching.branch import Scored
from ownhand.matching.calibration import is_calibrated
from ownhand.matching.packing import FormatError
from ownhand.matching.replay import Trace, Traces, trace_of, unpack_traces
from ownhand.matching.template import Template, can_score_together, score_together
from ownhand.matching.window import pack_sample
from ownhand.service.definitions import definition_of
from ownhand.service.runtime.batching import each
from ownhand.service.runtime.runtime import Runtime
from ownhand.service.verification.attempt import Assessment, Attempt
from ownhand.storage.encryption import labels
from ownhand.storage.encryption.cipher import KeyRing
from ownhand.storage.errors import Damaged, UnknownKey
from ownhand.storage.rows.verifying.claims import Claim
from ownhand.storage.store import Store

T = TypeVar("T")

_INLINE_TEMPLATE_BYTES = 256 * 1024  # a larger network would hold up the event loop
_INLINE_SAMPLES = 4


class Watched(NamedTuple):
    samples: list[tuple[watching.Evidence, Trace]]
    enrolled_traces: list[Traces]
    calibrated: bool


def is_slow(claim: Claim) -> bool:
    size = sum([len(held.template or b"") for held in claim.profiles.values()])
    return size > _INLINE_TEMPLATE_BYTES or definition_of(claim.definition).is_heavy


def score_attempts(ring: KeyRing, attempts: Iterable[Attempt]) -> dict[Attempt, Assessment | Exception]:
    """Score them together, as far as their templates allow."""
    samples = {attempt: attempt.usable_samples()[0] for attempt in attempts}
    by_collection: dict[int, dict[Attempt, dict[str, Observation]]] = {}
    for attempt, sample in samples.items():
        if attempt.template_version and not isinstance(sample, Unusable):
            by_collection.setdefault(attempt.owner.collection_id, {})[attempt] = sample
    scored: dict[Attempt, Scored | None] = {}
    for group in by_collection.values():
        if can_score_together(inputs := next(iter(group)).definition.inputs):
            with suppress(Damaged, UnknownKey, FormatError):  # it comes again below, where it fails only its own user
                packed = [_packed_template(ring, attempt, attempt.profile) for attempt in group]
                scored.update(zip(group, score_together(inputs, packed, [*group.values()]), strict=True))
    assessments = each(lambda attempt: _assess(ring, attempt, samples[attempt], scored.get(attempt)), samples)
    return dict(zip(samples, assessments, strict=True))


async def score_attempt(runtime: Runtime, attempt: Attempt) -> Assessment:
    if is_slow(attempt.claim):
        return await runtime.scoring.run(attempt.owner.collection_id, _in_worker, _score_alone, attempt)
    return _score_alone(runtime.store.ring, attempt)


def _score_alone(ring: KeyRing, attempt: Attempt) -> Assessment:
    return _assess(ring, attempt, attempt.usable_samples()[0], None)


def _assess(
    ring: KeyRing, attempt: Attempt, sample: dict[str, Observation] | Unusable, scored: Scored | None
) -> Assessment:
    template = _template(ring, attempt, attempt.profile) if attempt.template_version and not scored else None
    calibrated = is_calibrated(known.people if (known := scored or template) else 0, attempt.submission.target_fmr)
    if isinstance(sample, Unusable):
        return Assessment(judged=template is not None, calibrated=calibrated, unusable=sample)
    found = Assessment(judged=True, calibrated=calibrated, observations=pack_sample(sample))
    if scored:
        found.score = scored.score
    elif template is None or template.branches.keys().isdisjoint(sample):
        found.judged = found.calibrated = False
        found.score, found.scored_on = _best_on_other_profiles(ring, attempt, sample)
    elif isinstance(score := template.judge([sample])[0], Unusable):
        found.unusable = score
        return found  # with the observations, since the user's text may have changed
    else:
        found.score = score
    found.trace, found.enrolled_traces = trace_of(attempt.definition.inputs, sample), _enrolled_traces(ring, attempt)
    return found


def _best_on_other_profiles(
    ring: KeyRing, attempt: Attempt, sample: dict[str, Observation]
) -> tuple[float | None, str | None]:
    """Score a new device. Only behaviour carries over: another profile's fingerprint may be of another finger."""
    inputs = attempt.definition.inputs
    behaviour = {name: observation for name, observation in sample.items() if inputs[name].is_behaviour}
    scores = [
        (_template(ring, attempt, name).judge([behaviour])[0], name)
        for name, held in attempt.claim.profiles.items()
        if behaviour and held.template is not None and name != attempt.profile
    ]
    return max([(score, name) for score, name in scores if not isinstance(score, Unusable)], default=(None, None))


def score_samples(store: Store, attempt: Attempt) -> tuple[list[float | None], bool]:
    """Give the scores, and whether they are calibrated."""
    template = _template(store.ring, attempt, attempt.profile)
    scores = [None if isinstance(one, Unusable) else one for one in template.judge(attempt.usable_samples())]
    return scores, template.calibrated(attempt.submission.target_fmr)


async def score_watched(runtime: Runtime, attempt: Attempt) -> Watched:
    if is_slow(attempt.claim) or len(attempt.submission.samples) > _INLINE_SAMPLES:
        return await runtime.scoring.run(attempt.owner.collection_id, _in_worker, _watched, attempt)
    return _watched(runtime.store.ring, attempt)


def _watched(ring: KeyRing, attempt: Attempt) -> Watched:
    template, usable = _template(ring, attempt, attempt.profile), attempt.usable_samples()
    samples: list[tuple[watching.Evidence, Trace]] = []
    for sample, score in zip(usable, template.judge(usable), strict=True):
        if isinstance(score, Unusable):
            samples.append((watching.FORGED if score.reason == "automated" else watching.UNJUDGED, {}))
        elif not isinstance(sample, Unusable):
            (evidence,) = watching.evidence_of(template, sample, [score])
            samples.append((evidence, trace_of(attempt.definition.inputs, sample)))
    return Watched(samples, _enrolled_traces(ring, attempt), template.calibrated(attempt.submission.target_fmr))


def _in_worker(store: Store, function: Callable[[KeyRing, Attempt], T], attempt: Attempt) -> T:
    return function(store.ring, attempt)


def _packed_template(ring: KeyRing, attempt: Attempt, profile: str) -> bytes:
    sealed = attempt.claim.profiles[profile].template or b""
    return attempt.cipher(ring).open(labels.of_part("template", profile), sealed)


def _template(ring: KeyRing, attempt: Attempt, profile: str) -> Template:
    return Template.from_bytes(_packed_template(ring, attempt, profile), attempt.definition.inputs)


def _enrolled_traces(ring: KeyRing, attempt: Attempt) -> list[Traces]:
    cipher, inputs = attempt.cipher(ring), attempt.definition.inputs
    return [
        unpack_traces(inputs, cipher.open(labels.of_part("traces", name), held.traces))
        for name, held in attempt.claim.profiles.items()
    ]
