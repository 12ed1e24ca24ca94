"""From a request's bytes to observations."""

from dataclasses import dataclass
from typing import Any

from ownhand.inputs.base import Observation, Unusable
from ownhand.inputs.fingerprint.errors import MissingExtra
from ownhand.service.bodies import Purpose, body_adapter
from ownhand.service.definitions import definition_of
from ownhand.service.errors import NotInstalled
from ownhand.service.names import Address
from ownhand.service.validation import parse
from ownhand.service.workers import Lane, WorkerLost

INLINE_BYTES = 32 * 1024  # a longer body would hold up the event loop for a millisecond or more


@dataclass(slots=True)
class Submission:
    address: Address
    samples: list[dict[str, Any]]
    """Each value is an `Observation` or `Unusable`."""
    target_fmr: float | None
    reference: str | None


async def take_in(lane: Lane, purpose: Purpose, definition: str, address: Address, body: bytes) -> Submission:
    if len(body) <= INLINE_BYTES:
        submission = _read(purpose, definition, address, body)
    else:
        submission = await lane.run(_read, purpose, definition, address, body)
    for name, kind in definition_of(definition).inputs.items():
        if kind.is_heavy:
            for sample in submission.samples:
                if name in sample:
                    sample[name] = await _extract_apart(lane, definition, name, sample[name])
    return submission


def _read(purpose: Purpose, definition: str, address: Address, body: bytes) -> Submission:
    """Validate the body and extract the light inputs."""
    fields = parse(body_adapter(purpose, definition), body)
    address = address.with_profile(fields.get("profile"))
    inputs = definition_of(definition).inputs
    samples = [
        {name: value if inputs[name].is_heavy else inputs[name].extract(value) for name, value in sample.items()}
        for sample in fields.get("samples") or [fields["sample"]]
    ]
    return Submission(address, samples, fields.get("target_fmr"), fields.get("reference"))


async def _extract_apart(lane: Lane, definition: str, name: str, value: Any) -> Observation | Unusable:
    """One job a value, so that a crash in native code costs that sample alone."""
    try:
        return await lane.run(_extract, definition, name, value)
    except WorkerLost:
        return Unusable("poor_quality", "The capture couldn't be read.")
    except MissingExtra as error:
        raise NotInstalled(str(error)) from None


def _extract(definition: str, name: str, value: Any) -> Observation | Unusable:
    return definition_of(definition).inputs[name].extract(value)
