"""Strangers, imagined from the people enrolled.

A few dozen people show too little of who may come. So their means and their deviations are recombined into new
people, and a prior stands in for as much as has not been seen yet.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ownhand.inputs.base import Floats

# How many real people the prior is worth.
_PRIOR_WORTH = 5.0
# Someone this many times further out, or more erratic, than the median person is junk and is left out.
_JUNK = 3.0


@dataclass(frozen=True, slots=True)
class Prior:
    """What a kind of input assumes before anyone is seen. A pool is `pool_size` rows to draw from."""

    centre: Floats
    """The average stranger."""
    within: Floats
    """A pool of samples' deviations from their person's mean."""
    between: Floats
    """A pool of people's deviations from `centre`."""
    peers: Callable[[int], Floats]
    """Imagines so many samples of strangers who may be much like the user, to calibrate on."""
    drift: float
    """How far one person changes over time, as a share of how far people differ."""
    caution: float = 1.0
    """How much more than usual to distrust a calibration on few people."""
    grace: int = 1
    """How many of a sample's values must be missing for each to cost in full."""
    owner_change: Floats | None = None
    """A pool of further ways in which the user may change, such as by practice."""
    stranger_change: Floats | None = None
    """A pool of ways in which a newcomer may differ from someone enrolled."""


def pool_size(length: int) -> int:
    """How many rows of this length to imagine. More lessens chance in a template, and costs time and memory."""
    return min(1000, 1_200_000 // length)


def draw(pool: Floats, count: int, rng: np.random.Generator) -> Floats:
    return pool.take(rng.integers(len(pool), size=count), axis=0)


class Population:
    """Other people's rows, in which NaN is a missing value, blended with the prior."""

    def __init__(self, people: Sequence[Floats], prior: Prior, rng: np.random.Generator) -> None:
        means, deviations = _split(people, prior)
        self.prior = prior
        self.size = len(means)
        self.doubt = _PRIOR_WORTH / (self.size + _PRIOR_WORTH)
        """The share of what is known that is still the prior's."""
        self.centre: Floats = prior.centre + (means - prior.centre).sum(axis=0) / (self.size + _PRIOR_WORTH)
        self._offsets = means - self.centre

        blends = rng.standard_normal((len(prior.between), self.size), np.float32) @ self._offsets
        self.between: Floats = self.doubt**0.5 * (prior.between + blends / _PRIOR_WORTH**0.5)
        """A pool of new people's deviations from `centre`."""

        usual = np.abs(prior.within).mean(axis=0)
        shown = [rows for rows in deviations if len(rows) > 1]
        scales = [np.abs(rows).mean(axis=0) + 0.1 * usual for rows in shown]
        self.scale: Floats = np.exp(np.log([*scales, usual, usual]).mean(axis=0))
        """A typical person's mean deviation."""

        # Dividing by the root of each person's scale keeps erratic people from setting the shape, but not entirely.
        shapes = [rows / np.sqrt(scale * self.scale) for rows, scale in zip(shown, scales, strict=True)]
        assumed = max(32, len(prior.within) // 2 - 2 * sum(map(len, shown)))
        self.shapes: Floats = np.vstack([*shapes, prior.within[:assumed] / usual])
        """A pool of deviations from a person's mean, each column with a mean size of 1."""
        self.shapes /= np.abs(self.shapes).mean(axis=0)

        self._deviations = np.empty((self.size, max(len(prior.within) // 32, 8), len(usual)), np.float32)
        for places, rows in zip(self._deviations, deviations, strict=True):
            source = rows if len(rows) > 1 else draw(self.shapes, len(places), rng) * self.scale
            places[:] = source[np.arange(len(places)) % len(source)]

    def strangers(self, count: int, novelty: float, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Imagine so many people's means, and one deviation for each. `novelty` is 0 for real people, 1 for all new.

        Every real person weighs the same, however many samples they have.
        """
        real = round(count * (1 - self.doubt))
        people, samples = rng.integers(self._deviations.shape[:2] if real else 1, size=(real, 2)).T
        means = draw(self.between, count, rng)
        means[:real] = novelty * means[:real] + (1 - novelty**2) ** 0.5 * self._offsets[people]
        assumed = draw(self.prior.within, count - real, rng)
        return self.centre + means, np.vstack([self._deviations[people, samples], assumed])


def _split(people: Sequence[Floats], prior: Prior) -> tuple[Floats, list[Floats]]:
    """Give each plausible person's mean, and their rows' deviations from it, which are 0 where a value is missing."""
    if not people:
        return np.empty((0, len(prior.centre)), np.float32), []
    counts = np.array([len(rows) for rows in people])
    starts = counts.cumsum() - counts
    rows = np.vstack(people) - prior.centre
    missing = np.isnan(rows)
    rows[missing] = 0
    present = np.add.reduceat(~missing, starts, dtype=np.float32)
    means = np.asarray(np.add.reduceat(rows, starts) / np.maximum(present, 1), np.float32)
    deviations = np.where(missing, 0, rows - means.repeat(counts, axis=0))
    deviations *= np.sqrt(present / np.maximum(present - 1, 1)).repeat(counts, axis=0)

    distance = np.abs(means - np.median(np.vstack([means, 0 * means[0]]), axis=0)).mean(axis=1)
    unrest = np.add.reduceat(np.abs(deviations).mean(axis=1), starts) / counts
    plausible = _is_usual(distance, prior.between) & _is_usual(unrest, prior.within)
    split = np.split(deviations, starts[1:])
    return prior.centre + means[plausible], [split[person] for person in np.flatnonzero(plausible)]


def _is_usual(sizes: Floats, pool: Floats) -> NDArray[np.bool_]:
    expected = np.abs(pool).mean()
    usual: NDArray[np.bool_] = sizes <= _JUNK * max(np.median(np.r_[sizes, expected, expected]), expected)
    return usual
