"""The encoder for typings with touch. A row is the typing's timings, then each judged field on every key."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ownhand.inputs.base import Encoder, Examples, Floats, Observation, Others, Unusable
from ownhand.inputs.keystroke import parameters
from ownhand.inputs.keystroke.company import population_of
from ownhand.inputs.keystroke.prior import typing_prior
from ownhand.inputs.keystroke.rhythm import timings
from ownhand.inputs.keystroke.touch.prior import joined, touch_mismatch, touch_views, with_touch
from ownhand.inputs.keystroke.touch.scale import Scale
from ownhand.inputs.variation.deviations import Deviations
from ownhand.inputs.variation.examples import fit_deviations
from ownhand.inputs.variation.separation import separations

_NO_TOUCH = Unusable("poor_quality", "The typing lacks the touch that the user enrolled.")


@dataclass(frozen=True, slots=True)
class TouchEncoder(Encoder):
    """Templates are versioned by RhythmEncoder, so raise its `version` when this changes."""

    scale: Scale
    deviations: Deviations

    def encode(self, observations: Sequence[Observation]) -> Floats:
        return self.deviations.encode(touch_views(_rows(observations, self.scale), len(observations[0])))

    def objection(self, observation: Observation) -> Unusable | None:
        return None if self.scale.usable([observation]) else _NO_TOUCH

    def state(self) -> dict[str, Any]:
        scale = {"fields": self.scale.fields, "origin": self.scale.origin, "noise": self.scale.noise}
        return scale | self.deviations.state()

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        return cls(Scale(state["fields"], state["origin"], state["noise"]), Deviations.restore(state))


def fit_touch(
    own: Sequence[Observation], others: Others, rng: np.random.Generator, *, shared_text: bool
) -> tuple[Encoder, Examples]:
    scale = Scale.fit(own)
    others = [usable for person in others if (usable := scale.usable(person))]
    rhythm = typing_prior(timings(own), rng, shared_text=shared_text, tapped=True)
    prior = with_touch(rhythm, scale.taps(own), scale, rng)
    if others and touch_mismatch(scale.taps(own), [scale.taps(person) for person in others]) > 1:
        others = []
    keys = len(own[0])
    groups = [keys, keys - 1, *[keys] * len(scale.fields)]
    population = population_of(_rows(own, scale), [_rows(person, scale) for person in others], prior, groups, rng)
    deviations, examples = fit_deviations(Deviations, _rows(own, scale), population, rng, axes=parameters.TOUCH_AXES)
    return TouchEncoder(scale, deviations), replace(
        examples, rate_scale=max(examples.rate_scale, parameters.TOUCH_RATE_SCALE)
    )


def touch_separations(people: Others) -> Floats:
    """Give `Input.separations`. An id without the user's sort of touch didn't measure the same thing."""
    scale = Scale.fit(people[0])
    usable = {at: typings for at, person in enumerate(people) if (typings := scale.usable(person))}
    found = np.full((len(people), len(people)), np.inf, np.float32)
    if 0 in usable:
        found[np.ix_([*usable], [*usable])] = separations(
            [_rows(person, scale) for person in usable.values()], least_spread=float(parameters.TYPISTS.within_level[0])
        )
    return found


def _rows(typings: Sequence[Observation], scale: Scale) -> Floats:
    return joined(timings(typings), scale.taps(typings))
