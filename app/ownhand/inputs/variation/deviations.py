"""Encodes measurements by how far they lie from the user's usual values, and from everybody's."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ownhand.inputs.base import Floats
from ownhand.inputs.variation.population import draw
from ownhand.inputs.variation.whitening import fit_whitening, whiten

# A miss costs log(1 + z² / tails), as in Student's t. Fewer forgives a freak value, and also a stranger's large misses.
_TAILS = 3.0
_LARGEST_SQUARE = 30.0
# In mean deviations, where misses level off before they are mixed, so that one freak value doesn't spread to the rest.
_SQUASH = 1.9
_SQUASH_POPULATION = 2.9
# How much being unlike most people counts for the user in the plain matcher, where a miss counts 2 against.
_RARITY = 1.6
# Gains that bring the inputs to about one size. A larger input is learned from sooner.
_SIGNED_GAIN = 3.0
_RARITY_GAIN = 0.25
# A missing value is taken to lie this share of the way to the average stranger, and costs more the further strangers
# scatter there. Less spares the owner, and rewards a stranger for dropping values.
_MISSING_SHIFT = 0.4
_MISSING_DOUBT = 0.055
# The scales of a value that isn't judged. They leave no miss, no rarity and, by their ratio, no cost if it is missing.
_UNJUDGED = 1e12, 1e6


@dataclass(frozen=True, slots=True)
class Deviations:
    """Two models, the user's and the population's, stacked on the first axis so that one pass serves both."""

    centres: Floats
    scales: Floats
    gains: Floats
    axes: Floats
    grace: int
    """How many values must be missing for each to cost in full."""

    @classmethod
    def fit(
        cls,
        centre: Floats,
        own: Floats,
        others: Floats,
        judged: NDArray[np.bool_],
        grace: int,
        rng: np.random.Generator,
    ) -> Self:
        centres = np.array([centre, others.mean(axis=0)])[:, None]
        offsets = np.array([own, draw(others, len(own), rng)]) - centres
        scales = np.abs(offsets).mean(axis=1, keepdims=True) * _stacked(_SQUASH, _SQUASH_POPULATION)
        scales[..., ~judged] = _stacked(*_UNJUDGED)
        axes, gains = zip(*(fit_whitening(rows, rng) for rows in np.tanh(offsets / scales)), strict=True)
        each_gain = np.broadcast_to(_stacked(*gains) / _TAILS**0.5, scales.shape)
        return cls(centres, scales, each_gain, np.array(axes), grace)

    def encode(self, rows: Floats) -> Floats:
        """Give each value's signed miss, its cost, and its cost given the others; then how rare the whole row is."""
        missing = np.isnan(rows)
        if incomplete := missing.any():
            own, average = self.centres
            rows = np.where(missing, own + _MISSING_SHIFT * (average - own), rows)
        offsets = (rows - self.centres) / self.scales
        squashed = np.tanh(offsets)
        costs = np.concatenate([offsets[:1] * (_SQUASH / _TAILS**0.5), whiten(squashed, self.axes) * self.gains])
        costs *= costs
        if incomplete:
            doubts = missing * (_MISSING_DOUBT * (self.scales[1] / self.scales[0]) ** 2)
            costs[:2] += doubts * np.minimum(missing.sum(axis=1, keepdims=True) / self.grace, 1)
        costs = np.log1p(np.minimum(costs, _LARGEST_SQUARE, out=costs), out=costs)
        rarity = costs[2].sum(axis=1, keepdims=True) * _RARITY_GAIN
        return np.concatenate([squashed[0] * _SIGNED_GAIN, costs[0], costs[1], rarity], axis=1)

    def plain_matcher(self) -> Floats:
        """Weights on an encoded row that make a robust likelihood ratio of the user against the population."""
        length = self.centres.shape[-1]
        return np.repeat(np.array([0, -1, _RARITY / _RARITY_GAIN], np.float32), [length, 2 * length, 1])

    def state(self) -> dict[str, Any]:
        models = np.array([self.centres, self.scales, self.gains])
        return {"models": models, "axes": self.axes.astype(np.float16), "grace": self.grace}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        models = state["models"]
        return cls(models[0], models[1], models[2], state["axes"].astype(np.float32), state["grace"])


def _stacked(own: float, population: float) -> Floats:
    return np.array([[[own]], [[population]]], np.float32)
