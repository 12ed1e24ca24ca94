"""The user, imagined on other days than those on which they enrolled."""

import numpy as np

from ownhand.inputs.base import Floats
from ownhand.inputs.variation.population import Population, draw

# The latest samples count about equally, so many or this share of all if that is more, and older ones fade quickly.
# Fewer follows change sooner, and is noisier.
_RECENT = 9
_RECENT_SHARE = 0.15
_FADE = 4
# In a typical person's mean deviations: a value this far out counts half toward the centre, and none counts as further.
_OUTLYING = 1.1
_FREAK = 8.0
# How many of the user's own samples other people's are worth: for the size of deviations, and for their shape.
_SCALE_WORTH = 13.0
_SHAPE_WORTH = 36.0
# How far the centre moves from day to day, in the user's mean deviations. More forgives, and lets strangers nearer.
_WANDER = 0.5


def recency(count: int) -> Floats:
    """Weights for samples that are oldest first. They add up to 1."""
    weights = 1 / (1 + (np.arange(count)[::-1] / max(_RECENT, _RECENT_SHARE * count)) ** _FADE)
    return np.asarray(weights / weights.sum(), np.float32)


def average(rows: Floats, weights: Floats, fallback: Floats) -> Floats:
    """Give the weighted mean of each column's values that aren't NaN, or `fallback` where there is none."""
    missing = np.isnan(rows)
    rows, weights = np.where(missing, fallback, rows), np.where(missing, 1e-9, weights)
    return np.asarray((rows * weights).sum(axis=0) / weights.sum(axis=0), np.float32)


def imagine_owner(own: Floats, population: Population, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Give the user's centre, and so many samples as they may give next."""
    weights = recency(len(own))
    samples = max(1 / float(weights @ weights), 1)  # what the weighted samples are worth in equal ones
    spare = samples - 1  # one is used up by the centre
    centre = _centre(own, weights[:, None], population)

    deviations = np.clip(own - centre, -_FREAK * population.scale, _FREAK * population.scale)
    shown = average(np.abs(deviations), weights[:, None], population.scale) * (samples / max(spare, 1)) ** 0.5
    scale = (spare * shown + _SCALE_WORTH * population.scale) / (spare + _SCALE_WORTH)

    shapes = draw(population.shapes, count, rng)
    picks = rng.choice(len(own), round(count * spare / (spare + _SHAPE_WORTH)), p=weights)
    own_shapes = (deviations / (shown + 0.1 * scale))[picks]
    np.copyto(shapes[: len(picks)], own_shapes, where=~np.isnan(own_shapes))

    wander = draw(population.shapes, count, rng) * (_WANDER**2 + 1 / samples) ** 0.5
    wander[::2] *= -1  # deviations may be lopsided, as pauses are, but a centre moves either way
    drift = population.prior.drift * draw(population.between, count, rng)
    if population.prior.owner_change is not None:
        drift += draw(population.prior.owner_change, count, rng)
    return centre, centre + scale * (shapes + wander) + drift


def _centre(own: Floats, weights: Floats, population: Population) -> Floats:
    centre = average(own, weights, population.centre)
    for _ in range(4):
        nearness = 1 / (1 + ((own - centre) / (_OUTLYING * population.scale)) ** 2)
        centre = average(own, weights * nearness, centre)
    return centre
