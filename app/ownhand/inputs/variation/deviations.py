"""Encodes measurements by how far they lie from the user's usual values, and from everybody's."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ownhand.inputs.base import Examples, Floats
from ownhand.inputs.variation.owner import imagine_owner
from ownhand.inputs.variation.population import Population, draw
from ownhand.inputs.variation.whitening import fit_whitening, whiten

# A miss costs log(1 + z² / tails), as in Student's t. Fewer forgives a freak value, and also a stranger's large misses.
_TAILS = 3.5
_LARGEST_SQUARE = 30.0
# In mean deviations, where misses level off before they are mixed, so that one freak value doesn't spread to the rest.
_SQUASH = 1.9
_SQUASH_POPULATION = 2.9
# How much being unlike most people counts for the user in the plain matcher, where a miss counts 2 against.
_RARITY = 1.4
# Gains that bring the inputs to about one size. A larger input is learned from sooner.
_SIGNED_GAIN = 3.0
_RARITY_GAIN = 0.25
# A missing value is taken to lie this share of the way to the average stranger, and to add this to z² / tails.
# Less spares the owner, and rewards a stranger for dropping values.
_MISSING_SHIFT = 0.4
_MISSING_DOUBT = 0.3
# Shares of negatives that shut out guessing: noise around the user, and samples blander than any real one.
_WILD = 0.06
_WILD_SIZE = 2.2
_BLAND = 0.05
# Negatives are scattered by this share of the prior's differences between people: strangers aren't all like those seen.
_SCATTER = 0.35
# Strangers to calibrate on are moved toward the user: always by the first share, as the network has met their like,
# and by up to the second while few people are seen. More is safer, and costs the owner.
_NEARER = 0.1
_NEARER_ALONE = 0.4


@dataclass(frozen=True, slots=True)
class Deviations:
    """Two models, the user's and the population's, stacked on the first axis so that one pass serves both."""

    centres: Floats
    scales: Floats
    gains: Floats
    axes: Floats

    @classmethod
    def fit(cls, centre: Floats, own: Floats, others: Floats, rng: np.random.Generator) -> Self:
        centres = np.array([centre, others.mean(axis=0)])[:, None]
        offsets = np.array([own, draw(others, len(own), rng)]) - centres
        scales = np.abs(offsets).mean(axis=1, keepdims=True) * _stacked(_SQUASH, _SQUASH_POPULATION)
        axes, gains = zip(*(fit_whitening(rows, rng) for rows in np.tanh(offsets / scales)), strict=True)
        return cls(centres, scales, np.broadcast_to(_stacked(*gains) / _TAILS**0.5, scales.shape), np.array(axes))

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
            costs += np.float32(_MISSING_DOUBT) * missing
        costs = np.log1p(np.minimum(costs, _LARGEST_SQUARE, out=costs), out=costs)
        rarity = costs[2].sum(axis=1, keepdims=True) * _RARITY_GAIN
        return np.concatenate([squashed[0] * _SIGNED_GAIN, costs[0], costs[1], rarity], axis=1)

    def state(self) -> dict[str, Any]:
        return {"models": np.array([self.centres, self.scales, self.gains]), "axes": self.axes.astype(np.float16)}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        models = state["models"]
        return cls(models[0], models[1], models[2], state["axes"].astype(np.float32))


def fit_deviations(own: Floats, population: Population, rng: np.random.Generator) -> tuple[Deviations, Examples]:
    count, length = population.between.shape
    centre, positives = imagine_owner(own, population, count, rng)
    negatives = population.strangers(2 * count, rng) + _SCATTER * draw(population.prior.between, 2 * count, rng)
    if population.prior.handicap is not None:
        negatives += draw(population.prior.handicap, 2 * count, rng)
    model = Deviations.fit(centre, positives, negatives, rng)

    wild = centre + _WILD_SIZE * model.scales[0] * rng.standard_normal((int(_WILD * 2 * count), length), np.float32)
    bland = population.strangers(int(_BLAND * 2 * count), rng) - population.centre
    bland = population.centre + bland * rng.random((len(bland), 1), np.float32) * _BLAND_SIZE
    nearer = (_NEARER + _NEARER_ALONE * population.doubt) * (centre - population.centre)
    return model, Examples(
        positives=model.encode(positives),
        negatives=model.encode(np.vstack([negatives, wild, bland])),
        strangers=model.encode(population.strangers(2 * count, rng) + nearer),
        people=population.size,
        shortcut=np.r_[np.zeros(length), -np.ones(2 * length), _RARITY / _RARITY_GAIN].astype(np.float32),
    )


_BLAND_SIZE = 0.4


def _stacked(own: float, population: float) -> Floats:
    return np.array([[[own]], [[population]]], np.float32)
