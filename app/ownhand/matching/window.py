"""The bounded window of observations that a template is trained on."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self, TypeAlias

import numpy as np

from ownhand.inputs.base import Input, Observation, Unusable
from ownhand.matching.packing import Format

Observations: TypeAlias = dict[str, list[Observation]]
"""By input name, oldest first."""

Extracted: TypeAlias = Mapping[str, Observation | Unusable]
"""One sample, by input name."""

# How many observations are recognised when sent again, long after they left the window. Each costs 8 bytes.
REMEMBERED = 10_000

# Templates are retrained from these, so every released version of them must stay readable.
_WINDOW = Format("window", 2, oldest=1)
_OBSERVATIONS = Format("observations", 1)


@dataclass(frozen=True, slots=True)
class Intake:
    """What became of the samples offered. A duplicate is one that the window has seen before."""

    added: int
    skipped: dict[int, Unusable]
    duplicates: list[int]


@dataclass(slots=True)
class Window:
    observations: Observations = field(default_factory=dict)
    seen: list[int] = field(default_factory=list)
    new_texts: Observations = field(default_factory=dict)
    """The latest run of confirmed typings of another text than the enrolled one."""
    new_texts_at: str = ""
    """The id of the last attempt in that run."""

    def add(self, inputs: Mapping[str, Input], samples: Sequence[Extracted]) -> Intake:
        """Take in the new and usable samples, oldest first. A fault in a required input skips the whole sample."""
        skipped: dict[int, Unusable] = {}
        fresh: dict[int, dict[str, Observation]] = {}
        digests: dict[int, int] = {}
        seen = set(self.seen)
        needed = needs_of(inputs, self.observations)
        for index, sample in enumerate(samples):
            usable = usable_part(inputs, sample)
            if isinstance(usable, Unusable):
                skipped[index] = usable
                continue
            for name, observation in usable.items():
                digest = _digest(name, observation)
                if digest not in seen or (needed[name] > 0 and _can_repeat(inputs[name], observation)):
                    seen.add(digest)
                    needed[name] -= 1
                    digests[digest] = index
                    fresh.setdefault(index, {})[name] = observation

        for name, kind in inputs.items():
            offered = {index: sample[name] for index, sample in fresh.items() if name in sample}
            for index, misfit in self._sift(name, kind, offered).items():
                del fresh[index][name]
                if not (kind.optional and fresh[index]):
                    skipped[index] = misfit
        kept = [sample for index, sample in fresh.items() if index not in skipped]
        for name, kind in inputs.items():
            if new := [sample[name] for sample in kept if name in sample]:
                self.observations[name] = (self.observations.get(name, []) + new)[-kind.window :]
        self.seen = (self.seen + [digest for digest, index in digests.items() if index not in skipped])[-REMEMBERED:]
        duplicates = [index for index in range(len(samples)) if index not in fresh and index not in skipped]
        return Intake(len(kept), dict(sorted(skipped.items())), duplicates)

    def _sift(self, name: str, kind: Input, offered: dict[int, Observation]) -> dict[int, Unusable]:
        """Drop held observations that turn out not to belong, and name the offered ones that don't."""
        if not offered:
            return {}
        held = self.observations.get(name, [])
        indices = list(offered)[-2 * kind.window :]  # earlier ones would leave the window at once
        misfits = kind.misfits(held + [offered[index] for index in indices])
        if held:
            self.observations[name] = [one for position, one in enumerate(held) if position not in misfits]
        return {indices[position - len(held)]: why for position, why in misfits.items() if position >= len(held)}

    def samples_needed(self, inputs: Mapping[str, Input]) -> int:
        return samples_needed(inputs, needs_of(inputs, self.observations))

    def forget(self, name: str) -> None:
        """Drop one input. Digests don't say which input they are of, so only those of the window stay."""
        self.observations.pop(name, None)
        self.new_texts.pop(name, None)
        self.seen = [_digest(other, one) for other, held in self.observations.items() for one in held]

    def excerpt(self, inputs: Mapping[str, Input]) -> Observations:
        """Give the share of the window that other users' templates are trained against."""
        return {name: inputs[name].excerpt(held) for name, held in self.observations.items() if held}

    def to_bytes(self) -> bytes:
        content = {"observations": _stacked(self.observations), "seen": np.array(self.seen, "<i8")}
        return _WINDOW.pack(content | {"new_texts": _stacked(self.new_texts), "new_texts_at": self.new_texts_at})

    @classmethod
    def from_bytes(cls, packed: bytes) -> Self:
        content = {"new_texts": {}, "new_texts_at": ""} | _WINDOW.unpack(packed)  # version 1 has no new texts
        observations, new_texts = _listed(content["observations"]), _listed(content["new_texts"])
        return cls(observations, content["seen"].tolist(), new_texts, content["new_texts_at"])


def needs_of(inputs: Mapping[str, Input], observations: Observations) -> dict[str, int]:
    """Count the samples that each input still needs."""
    return {name: kind.samples_needed(observations.get(name, [])) for name, kind in inputs.items()}


def samples_needed(inputs: Mapping[str, Input], needs: Mapping[str, int]) -> int:
    """A user is enrolled once every required input has enough samples, and at least one input does."""
    return max([min(needs.values()), *(needs[name] for name, kind in inputs.items() if not kind.optional)])


def usable_part(inputs: Mapping[str, Input], sample: Extracted) -> dict[str, Observation] | Unusable:
    """Give the sample without its unusable optional inputs, or else its gravest fault. A script spoils any sample."""
    usable = {name: value for name, value in sample.items() if not isinstance(value, Unusable)}
    if len(usable) == len(sample):
        return usable
    faults = [
        value
        for name, value in sample.items()
        if isinstance(value, Unusable) and (value.reason == "automated" or not inputs[name].optional or not usable)
    ]
    return (
        max(faults, key=lambda fault: (fault.reason == "automated", fault.reason == "no_timing")) if faults else usable
    )


def pack_observations(observations: Observations) -> bytes:
    return _OBSERVATIONS.pack(_stacked(observations))


def pack_sample(sample: Mapping[str, Observation]) -> bytes:
    return _OBSERVATIONS.pack({name: observation[None] for name, observation in sample.items()})


def unpack_observations(packed: bytes) -> Observations:
    return _listed(_OBSERVATIONS.unpack(packed))


def _stacked(observations: Observations) -> dict[str, Any]:
    """One array reads back many times faster than a list of small ones."""
    return {
        name: np.array(held) if len({one.shape for one in held}) == 1 else held for name, held in observations.items()
    }


def _listed(stacked: dict[str, Any]) -> Observations:
    return {name: list(held) for name, held in stacked.items()}


def _can_repeat(kind: Input, observation: Observation) -> bool:
    """Tell whether an honest source may give this very value again, as one of a few whole numbers may."""
    trace = kind.trace(observation)
    return not kind.is_copy(trace, trace[None])


def _digest(name: str, observation: Observation) -> int:
    digest = hashlib.blake2b(name.encode() + observation.tobytes(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
