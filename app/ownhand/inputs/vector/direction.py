"""Embeddings, in which identity is a direction, and the plain matcher is the cosine."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ownhand.inputs.base import Examples, Floats
from ownhand.inputs.variation.owner import recency
from ownhand.inputs.variation.population import draw, pool_size
from ownhand.inputs.vector.geometry import Doubles, evenness, unit
from ownhand.inputs.vector.space import Space

# An embedding has at least this many numbers, evenly sized, and so are the changes from one sample to another.
_SHORTEST = 64
_EVEN_VALUES = 0.4
_EVEN_CHANGES = 0.62
# The cosine is the network's first input, this many times over. The direction itself follows, at length 1.
_COSINE_GAIN = 4.0

# A distance is how far a cosine falls short of 1. Until people are seen, strangers are taken to be this many times as
# distant as the user's own samples, and to scatter this many times as much as random directions do.
# Nearer or wider makes a first template stricter.
_STRANGER_DISTANCE = 3.0
_STRANGER_SPREAD = 2.0
# How many real people each of those guesses is worth.
_DISTANCE_WORTH = 0.15
_SPREAD_WORTH = 6.0
# One sample shows no distance. This one is safe for models whose strangers all look much alike.
_LONE_DISTANCE = 0.04
# The user's later samples are taken to be this much more distant than those enrolled, but nearer than strangers.
_DRIFT = 1.3
_DRIFT_SPREAD = 0.3
_FURTHEST = 0.7
# Strangers to calibrate on are evenly spaced among this many times more draws, which takes chance out of the tail.
_FINER = 9
# Real people's directions outweigh noise in the examples from about this many on.
_NOISE_WORTH = 8


def is_embedding(people: Sequence[Doubles]) -> bool:
    rows = np.vstack([rows[-3:] for rows in people])
    if rows.shape[1] < _SHORTEST or evenness(rows) < _EVEN_VALUES:
        return False
    changes = np.diff(rows, axis=0)
    changes = changes[changes.any(axis=1)]
    return not len(changes) or evenness(changes) >= _EVEN_CHANGES


@dataclass(frozen=True, slots=True)
class Direction:
    space: Space
    reference: Floats

    def encode(self, rows: Doubles) -> Floats:
        placed = self.space.place(rows)
        return _features(placed @ self.reference, placed)

    def state(self) -> dict[str, Any]:
        axes = self.space.axes.astype(np.float16)
        return {"centre": self.space.centre, "axes": axes, "radius": self.space.radius, "reference": self.reference}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        return cls(Space(state["centre"], state["axes"].astype(np.float32), state["radius"]), state["reference"])


def fit_direction(own: Doubles, others: Sequence[Doubles], rng: np.random.Generator) -> tuple[Direction, Examples]:
    space = Space.fit(own, others, rng)
    own, others = space.place(own), [space.place(rows) for rows in others]
    reference = unit(recency(len(own)) @ own).astype(np.float32)
    count = pool_size(len(reference)) // 2  # only one number in a row has much to teach

    distance = _own_distance(own)
    cosines = _stranger_cosines(reference, others, distance, _FINER * count, rng)
    distance = min(_DRIFT * distance, _FURTHEST * (1 - cosines.mean()))
    own_cosines = 1 - distance * rng.lognormal(0, _DRIFT_SPREAD, count)
    changes = [rows - rows.mean(axis=0) for rows in (own, *others) if len(rows) > 1]
    return Direction(space, reference), Examples(
        positives=_imagine(reference, own_cosines, changes, rng),
        negatives=_imagine(reference, cosines[:count], others[::2], rng),
        strangers=_imagine(reference, np.sort(cosines)[_FINER // 2 :: _FINER], others[1::2], rng),
        people=len(others),
        shortcut=np.eye(1, len(reference) + 1, dtype=np.float32)[0],
        realism=((len(others) + 1) / (len(others) + _NOISE_WORTH)) ** 2,
    )


def _features(cosines: Doubles, placed: Doubles | Floats) -> Floats:
    return np.concatenate([_COSINE_GAIN * cosines[:, None], placed], axis=1, dtype=np.float32)


def _own_distance(own: Doubles) -> float:
    """Give the mean distance of a sample from the user's others."""
    if len(own) < 2:
        return _LONE_DISTANCE
    return max(float(1 - np.vecdot(unit(own), unit(own.sum(axis=0) - own)).mean()), 1e-5)


def _stranger_cosines(
    reference: Floats, others: Sequence[Doubles], own_distance: float, count: int, rng: np.random.Generator
) -> Doubles:
    """Draw from a bell curve, bent to stay below 1, that moves from a guess to what is seen as people join."""
    people = len(others)
    distance, seen = min(_STRANGER_DISTANCE * own_distance, 1), 0.0
    if others:
        cosines = [np.resize(rows @ reference, 12) for rows in others]  # everybody weighs the same
        low, middle, high = np.quantile(cosines, [0.16, 0.5, 0.84])
        distance = (people * (1 - middle) + _DISTANCE_WORTH * distance) / (people + _DISTANCE_WORTH)
        seen = (max(high - middle, (high - low) / 2) / distance) ** 2
    guess = _STRANGER_SPREAD**2 / len(reference)
    variance = max(seen, (people * seen + _SPREAD_WORTH * guess) / (people + _SPREAD_WORTH))
    variance *= 1 + 1 / people if people else 1  # the middle is uncertain too
    return np.asarray(1 - distance * (1 - np.tanh(variance**0.5 * rng.standard_normal(count))))


def _imagine(reference: Floats, cosines: Doubles, people: Sequence[Doubles], rng: np.random.Generator) -> Floats:
    """Make rows at these cosines from the reference, which point otherwise as the people's do, blurred by noise."""
    rows = rng.standard_normal((len(cosines), len(reference)), np.float32)
    if people:
        rows *= (0.5 + _NOISE_WORTH / len(people)) / len(reference) ** 0.5
        rows += draw(unit(np.vstack(people)).astype(np.float32), len(cosines), rng)
    cosines = cosines.clip(-1, 1)
    rows -= np.outer(rows @ reference, reference)
    rows *= np.sqrt((1 - cosines**2) / np.vecdot(rows, rows))[:, None].astype(np.float32)
    rows += np.outer(cosines.astype(np.float32), reference)
    return _features(cosines, rows)
