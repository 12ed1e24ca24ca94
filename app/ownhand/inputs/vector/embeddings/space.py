"""Where embeddings are compared: at length 1, about the population's centre, with its strongest axes damped."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ownhand.inputs.base import Floats
from ownhand.inputs.variation.whitening import fit_whitening, whiten
from ownhand.inputs.vector import parameters
from ownhand.inputs.vector.geometry import Doubles, unit


@dataclass(frozen=True, slots=True)
class Space:
    """Its methods take rows that have been through `geometry.direction`."""

    centre: Floats
    axes: Floats
    """Along which samples differ most, above all one person's, as with lighting or the microphone."""

    @classmethod
    def plain(cls, size: int) -> Self:
        return cls(np.zeros(size, np.float32), np.zeros((size, 0), np.float32))

    @classmethod
    def fit(cls, people: Sequence[Doubles], rng: np.random.Generator) -> Self:
        """Fit a mixture of the covariances within and between people, as in within-class covariance normalisation."""
        means = np.array([rows.mean(axis=0) for rows in people])
        centre = _centre(means)
        changes = np.vstack([rows - mean for rows, mean in zip(people, means, strict=True)])
        changes = changes[changes.any(axis=1)]
        if len(changes) < 2 * parameters.FEWEST_PEOPLE:
            return cls(centre.astype(np.float32), cls.plain(len(centre)).axes)
        weight = (parameters.BETWEEN_WEIGHT * len(changes) / len(means)) ** 0.5
        rows = np.vstack([unit(changes), weight * unit(means - centre)], dtype=np.float32)
        count = min(parameters.AXIS_NUMBERS // len(centre), len(changes) // parameters.ROWS_AN_AXIS)
        return cls(centre.astype(np.float32), fit_whitening(rows, max(count, 2), rng)[0])

    def offsets(self, rows: Doubles) -> Doubles:
        return whiten(rows - self.centre, self.axes)


def _centre(means: Doubles) -> Doubles:
    """Give the median, which junk doesn't move, shrunk to the length that different people's cosines bear out."""
    middle = np.median(means, axis=0)
    shared = np.median((means @ means.T)[np.triu_indices(len(means), 1)])
    return np.asarray(middle * np.clip(shared / (middle @ middle + 1e-30), 0, 1))
