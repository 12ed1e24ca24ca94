"""The encoder for typings of a fixed text. An observation is [keys, 2] in ms: hold, and time since the last down."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain
from typing import Any, ClassVar, Self

import numpy as np

from ownhand.inputs.base import Encoder, Examples, Floats, Observation, Others, Unusable
from ownhand.inputs.keystroke import parameters
from ownhand.inputs.keystroke.company import population_of
from ownhand.inputs.keystroke.comparator import ComparedDeviations
from ownhand.inputs.keystroke.prior import typing_prior, views
from ownhand.inputs.keystroke.taps import often_tapped
from ownhand.inputs.variation.examples import fit_deviations

_OTHER_LENGTH = Unusable("wrong_text", "The text isn't as long as the one that the user enrolled.")


@dataclass(frozen=True, slots=True)
class RhythmEncoder(Encoder):
    version: ClassVar[int] = 5
    stackable: ClassVar[bool] = True

    keys: int
    deviations: ComparedDeviations

    def encode(self, observations: Sequence[Observation]) -> Floats:
        return self.deviations.encode(views(timings(observations)))

    def objection(self, observation: Observation) -> Unusable | None:
        return None if len(observation) == self.keys else _OTHER_LENGTH

    def state(self) -> dict[str, Any]:
        return {"keys": self.keys} | self.deviations.state()

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        return cls(state["keys"], ComparedDeviations.restore(state))


def fit_rhythm(
    own: Sequence[Observation], others: Others, rng: np.random.Generator, *, shared_text: bool
) -> tuple[RhythmEncoder, Examples]:
    rows = timings(own)
    prior = typing_prior(rows, rng, shared_text=shared_text, tapped=often_tapped(own))
    people = each_persons_timings(others)
    population = population_of(rows, people, prior, [len(own[0]), len(own[0]) - 1], rng)
    deviations, examples = fit_deviations(ComparedDeviations, rows, population, rng)
    return RhythmEncoder(len(own[0]), deviations), replace(examples, last_weight=parameters.COMPARATOR_WEIGHT)


def each_persons_timings(people: Others) -> list[Floats]:
    return np.split(timings(list(chain(*people))), list(accumulate(map(len, people[:-1])))) if people else []


def timings(observations: Sequence[Observation]) -> Floats:
    """Give a row for each typing: its holds and then its gaps, on the asinh scale."""
    try:
        typings = np.array(observations)
    except ValueError:  # only some have touch
        typings = np.array([observation[:, :2] for observation in observations])
    return np.arcsinh(np.concatenate([typings[:, :, 0], typings[:, 1:, 1]], axis=1) / parameters.KNEE_MS)
