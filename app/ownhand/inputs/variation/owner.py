"""A forecast of the user's next samples, from those that they enrolled."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ownhand.inputs.base import Floats
from ownhand.inputs.variation import parameters
from ownhand.inputs.variation.habits import find_habits
from ownhand.inputs.variation.population import Population, Prior, draw


def recency(count: int) -> Floats:
    """Give weights for samples that are oldest first. They add up to 1."""
    ages = np.arange(count)[::-1] / (parameters.MEMORY + parameters.MEMORY_GROWTH * count)
    weights = 1 / (1 + ages**4)
    return np.asarray(weights / weights.sum(), np.float32)


def sample_weights(count: int, prior: Prior) -> Floats:
    """Weigh samples by their age where people keep changing, and equally otherwise."""
    return recency(count) if prior.fades else np.full(count, 1 / count, np.float32)


def average(rows: Floats, weights: Floats, fallback: Floats) -> Floats:
    """Give the weighted mean of each column's values that aren't NaN, or `fallback` where there is none."""
    missing = np.isnan(rows)
    rows, weights = np.where(missing, fallback, rows), np.where(missing, 1e-9, weights)
    return np.asarray((rows * weights).sum(axis=0) / weights.sum(axis=0), np.float32)


@dataclass(frozen=True, slots=True)
class Habit:
    """One way in which the user gives samples."""

    rows: Floats
    centre: Floats
    scale: Floats
    """Each value's mean deviation, shrunk toward a typical person's."""
    shapes: Floats
    """The real samples' deviations from `centre`, each column with a mean size of about 1."""
    weights: Floats
    """Of those samples."""

    @classmethod
    def fit(cls, rows: Floats, weights: Floats, usual: Floats, scale: Floats) -> Self:
        """`usual` and `scale` are a typical person's centre and mean deviation."""
        column = weights[:, None]
        centre = average(rows, column, usual)
        for _ in range(3):  # iteratively reweighted least squares, for a Cauchy loss
            centre = average(rows, column / (1 + ((rows - centre) / (2 * scale)) ** 2), centre)
        samples = _effective_count(weights)
        freedom = samples - 1  # one is used up by the centre
        deviations = np.clip(rows - centre, -8 * scale, 8 * scale)
        shown = average(np.abs(deviations), column, scale) * (samples / max(freedom, 1)) ** 0.5
        scale = (freedom * shown + parameters.SCALE_WORTH * scale) / (freedom + parameters.SCALE_WORTH)
        return cls(rows, centre, scale, deviations / (shown + scale / 10), weights)

    def draw(self, count: int, population: Population, rng: np.random.Generator) -> Floats:
        """Give synthetic samples of another day. The more real ones there are, the more of them lend their shape."""
        samples = _effective_count(self.weights)
        real = round(count * (samples - 1) / (samples - 1 + parameters.SHAPE_WORTH))
        shapes = draw(population.shapes, count, rng)
        own = self.shapes[rng.choice(len(self.shapes), real, p=self.weights)]
        np.copyto(shapes[:real], own, where=~np.isnan(own))

        wander = draw(population.shapes, count, rng) * (parameters.WANDER**2 + 1 / samples) ** 0.5
        wander[::2] *= -1  # deviations may be lopsided, as pauses are, but a centre moves either way
        return np.asarray(self.centre + self.scale * (shapes + wander) + population.drift(count, rng))

    def examples(self, count: int, real: float, population: Population, rng: np.random.Generator) -> Floats:
        """Give positive examples, of which the share `real` are the user's samples as they are."""
        rows = self.draw(count, population, rng)
        chosen = self.rows[rng.choice(len(self.rows), round(real * count), p=self.weights)]
        np.copyto(rows[count - len(chosen) :], chosen, where=~np.isnan(chosen))
        return rows


def real_share(habits: list[Habit]) -> float:
    """Give the share of examples that are real samples. It grows as they accumulate and come to cover all days."""
    samples = sum(_effective_count(habit.weights) for habit in habits)
    return 1 / (1 + (parameters.REAL_WORTH / samples) ** 4)


def fit_habits(own: Floats, population: Population) -> list[Habit]:
    """Model each of the user's habits."""

    def habit(rows: Floats, narrower: float = 1.0) -> Habit:
        return Habit.fit(
            rows, sample_weights(len(rows), population.prior), population.centre, narrower * population.scale
        )

    whole = habit(own)
    groups = find_habits(
        np.nan_to_num(np.arcsinh((own - whole.centre) / (2 * population.scale))),
        sample_weights(len(own), population.prior),
    )
    # Where the user has habits, other people's spread is taken to include theirs, so that of one habit is less.
    return [whole] if len(groups) == 1 else [habit(own[group], 2 / 3) for group in groups]


def _effective_count(weights: Floats) -> float:
    """Give the number of equally weighted samples that would say as much (Kish's formula)."""
    return max(1 / float(weights @ weights), 1)
