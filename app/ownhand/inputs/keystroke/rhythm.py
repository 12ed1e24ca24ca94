"""The encoder for typings of a fixed text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ownhand.inputs.base import Encoder, Examples, Floats, Observation, Others, Unusable
from ownhand.inputs.deviation import deviations, fit_deviations


def _timings(observations: Sequence[Observation]) -> Floats:
    typed = np.array(observations)
    holds, gaps = typed[:, :, 0], typed[:, 1:, 1]
    return np.arcsinh(np.hstack([holds, gaps, gaps - holds[:, :-1]]) / 60)


@dataclass(frozen=True, slots=True)
class RhythmEncoder(Encoder):
    centre: Floats
    scale: Floats

    def encode(self, observations: Sequence[Observation]) -> Floats:
        return deviations(_timings(observations), self.centre, self.scale)

    def objection(self, observation: Observation) -> Unusable | None:
        if 3 * len(observation) - 2 != len(self.centre):
            return Unusable("wrong_text", "The text has another length than the one that was enrolled.")
        return None

    def state(self) -> dict[str, Any]:
        return {"centre": self.centre, "scale": self.scale}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        return cls(**state)


def fit_rhythm(
    own: Sequence[Observation], others: Others, rng: np.random.Generator, *, shared_text: bool
) -> tuple[Encoder, Examples]:
    def filled(observations: Sequence[Observation]) -> Floats:
        rows = _timings(observations)
        return np.where(np.isnan(rows), (np.nansum(rows, axis=0) + 0.01) / (np.isfinite(rows).sum(axis=0) + 0.01), rows)

    rows = filled(own)
    population = [filled(person) for person in others] if shared_text else []
    centre, scale, examples = fit_deviations(rows, population, np.full(rows.shape[1], 0.2, np.float32), rng)
    return RhythmEncoder(centre, scale), examples
