"""The demo's steps, each a call to the use case that the API would call."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

from pydantic_core import to_json

from ownhand.inputs.base import Fault, Unusable
from ownhand.inputs.keystroke import KeystrokeInput
from ownhand.service.administration import collections
from ownhand.service.definitions import CollectionChange
from ownhand.service.enrolment.enrol import enrol
from ownhand.service.errors import Refusal
from ownhand.service.lifecycle.erase import erase_user
from ownhand.service.names import Address
from ownhand.service.runtime.runtime import Runtime
from ownhand.service.verification.verdicts import Verdict
from ownhand.service.verification.verify import verify
from ownhand.service.verification.watch import Watching, watch
from ownhand.web.demo.exercises import EXERCISES, Name
from ownhand.web.demo.rhythm import Band, Rhythm, band_of, rhythm_of

TARGET_FMR = 0.01
"""A lone user's template is cautious already: at 0.003 it turns its owner away half of the time."""

_ACTOR = "demo"

Sample: TypeAlias = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Progress:
    text: str
    learned: int
    needed: int
    """Samples still to come before there is a template."""
    band: Band | None
    rhythm: Rhythm | None
    """Of the typing learned last."""
    skipped: Fault | None = None


@dataclass(frozen=True, slots=True)
class Trial:
    verdict: Verdict
    rhythm: Rhythm | None


class Walkthrough:
    """One exercise, and how far the visitor has come with it."""

    def __init__(self, runtime: Runtime, name: Name) -> None:
        self._runtime, self._name, self._visitor = runtime, name, Address(name, "visitor")
        self._input, self._text = EXERCISES[name]
        self._rhythms: list[Rhythm] = []
        self._learned, self._needed = 0, self._input.min_samples

    @classmethod
    async def begin(cls, runtime: Runtime, name: Name) -> Self:
        """Lockout is off, so that a friend can fail as often as they like and the owner still gets a turn."""
        definition = CollectionChange(inputs={name: EXERCISES[name].input}, target_fmr=TARGET_FMR, lockout=None)
        await collections.put(runtime, _ACTOR, name, definition)
        return cls(runtime, name)

    def progress(self, skipped: Fault | None = None) -> Progress:
        band, rhythm = (band_of(self._rhythms), self._rhythms[-1]) if self._rhythms else (None, None)
        return Progress(self._text, self._learned, self._needed, band, rhythm, skipped)

    async def learn(self, sample: Sample) -> Progress:
        enrolment = await enrol(self._runtime, self._visitor, to_json({"samples": [sample]}))
        self._needed = enrolment.samples_needed
        if enrolment.skipped:
            return self.progress(enrolment.skipped[0].reason)
        if not enrolment.duplicates:
            self._learned += 1
            self._rhythms += filter(None, [self._rhythm(sample)])
        return self.progress()

    async def judge(self, sample: Sample) -> Trial:
        verdict = await verify(self._runtime, self._visitor, to_json({"sample": sample}), None, auto=False)
        return Trial(verdict, self._rhythm(sample))

    async def watch(self, session: str, sample: Sample) -> Watching:
        return await watch(self._runtime, self._visitor, to_json({"session": session, "samples": [sample]}), None)

    async def start_over(self) -> Progress:
        with suppress(Refusal):  # nothing has been learned yet
            await self._runtime.long(erase_user, _ACTOR, self._visitor)
        self._rhythms, self._learned, self._needed = [], 0, self._input.min_samples
        return self.progress()

    def _rhythm(self, sample: Sample) -> Rhythm | None:
        """Only a fixed text has timings to draw."""
        if not isinstance(self._input, KeystrokeInput):
            return None
        observation = self._input.extract(sample[self._name])
        if isinstance(observation, Unusable) or len(observation) != len(self._text):
            return None
        return rhythm_of(observation)
