"""Embeddings, in which identity is a direction: judged by the cosine, once what everybody shares is taken out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ownhand.inputs.base import Examples, Floats
from ownhand.inputs.variation.owner import recency
from ownhand.inputs.variation.population import draw, pool_size
from ownhand.inputs.variation.whitening import fit_whitening, whiten

Doubles: TypeAlias = NDArray[np.float64]

# An embedding has at least this many numbers, all of about one size. Evenness is their mean size over their
# root mean square: 0.8 if they are Gaussian, 0.56 if half are zero, and near 0 for mixed units or heavy tails.
_SHORTEST = 64
_EVEN_VALUES = 0.4
_EVEN_CHANGES = 0.62
# The cosine is the network's first input, this many times over. The direction itself follows, at length 1.
_COSINE_GAIN = 4.0
# Until people are seen, strangers are taken to fall short of a cosine of 1 by this many times what the user does,
# give or take this share. Nearer or wider makes a first template stricter.
_STRANGER_DISTANCE = 3.0
_STRANGER_SPREAD = 0.1
# One sample shows no distance. This one is safe for models whose strangers all look much alike.
_LONE_DISTANCE = 0.04
# How many real people those guesses are worth.
_DISTANCE_WORTH = 0.15
_SPREAD_WORTH = 6.0
# Another day's sample is taken to lie this much further from the user's mean than those enrolled.
_DRIFT = 1.3


def is_embedding(people: Sequence[Doubles]) -> bool:
    rows = np.vstack([rows[-3:] for rows in people])
    if rows.shape[1] < _SHORTEST or _evenness(rows) < _EVEN_VALUES:
        return False
    changes = np.diff(rows, axis=0)
    changes = changes[changes.any(axis=1)]
    return not len(changes) or _evenness(changes) >= _EVEN_CHANGES


@dataclass(frozen=True, slots=True)
class Space:
    """Where directions are compared: about the population's centre, with the axes of one person's changes damped."""

    centre: Floats
    axes: Floats
    radius: float
    """Shorter vectors aren't stretched to length 1, so an average of many people stays near nobody."""

    def place(self, units: Doubles) -> Doubles:
        return _unit(whiten(units - self.centre, self.axes), self.radius)


@dataclass(frozen=True, slots=True)
class Direction:
    space: Space
    reference: Floats

    def encode(self, rows: Doubles) -> Floats:
        return self.features(self.space.place(_unit(rows)))

    def features(self, placed: Doubles) -> Floats:
        return np.column_stack([_COSINE_GAIN * (placed @ self.reference), placed]).astype(np.float32)

    def state(self) -> dict[str, Any]:
        space = self.space
        axes = space.axes.astype(np.float16)
        return {"centre": space.centre, "axes": axes, "radius": space.radius, "reference": self.reference}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        return cls(Space(state["centre"], state["axes"].astype(np.float32), state["radius"]), state["reference"])


def fit_direction(own: Doubles, others: Sequence[Doubles], rng: np.random.Generator) -> tuple[Direction, Examples]:
    own, others = _unit(own), [_unit(rows) for rows in others]
    space = _fit_space(own, others, rng)
    own, others = space.place(own), [space.place(rows) for rows in others]
    mean = recency(len(own)) @ own
    reference = _unit(mean[None])[0]
    direction = Direction(space, reference.astype(np.float32))

    count = pool_size(len(reference))
    distance = _own_distance(own)

    def strangers(people: Sequence[Doubles]) -> Floats:
        """Take the people's samples, or noise, and turn each to lie as near to the user as some stranger will."""
        sideways = _some(people, count, len(reference), rng)
        cosines = _stranger_cosines([rows @ reference for rows in others], distance, count, rng)
        return direction.features(_turned(sideways, reference, cosines))

    changes = [rows - rows.mean(axis=0) for rows in (own, *others) if len(rows) > 1]
    cosines = 1 - _DRIFT * distance * np.exp(0.3 * rng.standard_normal(count))
    positives = direction.features(_turned(_some(changes, count, len(reference), rng), reference, cosines))
    shortcut = np.zeros(positives.shape[1], np.float32)
    shortcut[0] = 1
    return direction, Examples(positives, strangers(others[::2]), strangers(others[1::2]), len(others), shortcut)


def _fit_space(own: Doubles, others: Sequence[Doubles], rng: np.random.Generator) -> Space:
    size = own.shape[1]
    centre, axes = np.zeros(size), np.zeros((size, 0), np.float32)
    if len(others) >= _ENOUGH:
        # The median is proof against junk. It is shrunk to the length that different people's cosines bear out.
        means = np.array([rows.mean(axis=0) for rows in others])
        middle = np.median(means, axis=0)
        shared = np.median((means @ means.T)[np.triu_indices(len(means), 1)])
        centre = middle * np.clip(shared / (middle @ middle + 1e-30), 0, 1)
        changes = np.vstack([rows - rows.mean(axis=0) for rows in others])
        lengths = np.linalg.norm(changes, axis=1)
        if np.count_nonzero(lengths) >= _ENOUGH**2:
            axes, _ = fit_whitening(_unit(changes[lengths > 0]).astype(np.float32), rng)
    lengths = np.linalg.norm(whiten(np.vstack([own, *others]) - centre, axes), axis=1)
    return Space(centre.astype(np.float32), axes, float(np.quantile(lengths, 0.25)))


# People needed to find what everybody shares.
_ENOUGH = 8


def _own_distance(own: Doubles) -> float:
    """How far a sample of the user falls short of a cosine of 1 with the mean of their others."""
    if len(own) < 2:
        return _LONE_DISTANCE
    cosines = (_unit(own) * _unit(own.sum(axis=0) - own)).sum(axis=1)
    return max(float(1 - cosines.mean()), 1e-5)


def _stranger_cosines(seen: Sequence[Doubles], own_distance: float, count: int, rng: np.random.Generator) -> Doubles:
    """Draw from a bell curve that moves from a guess to the cosines seen, a list a person, as people join."""
    people = len(seen)
    centre = max(1 - _STRANGER_DISTANCE * own_distance, 0)
    spread = 0.0
    if seen:
        cosines = np.concatenate([np.resize(person, 6) for person in seen])
        low, middle, high = np.quantile(cosines, [0.16, 0.5, 0.84])
        centre = (people * middle + _DISTANCE_WORTH * centre) / (people + _DISTANCE_WORTH)
        spread = max(high - middle, (high - low) / 2)
    guess = _STRANGER_SPREAD * (1 - centre)
    variance = (people * spread**2 + _SPREAD_WORTH * guess**2) / (people + _SPREAD_WORTH)
    return centre + (variance * (1 + 1 / max(people, 1) * bool(people))) ** 0.5 * rng.standard_normal(count)


def _some(people: Sequence[Doubles], count: int, size: int, rng: np.random.Generator) -> Doubles:
    """Draw directions: the people's rows, blurred by noise that takes over when they are few."""
    noise = rng.standard_normal((count, size), np.float32) / size**0.5
    if not people:
        return noise.astype(np.float64)
    return draw(_unit(np.vstack(people)), count, rng) + noise * (0.5 + _ENOUGH / len(people))


def _turned(rows: Doubles, reference: Doubles, cosines: Doubles) -> Doubles:
    cosines = cosines.clip(-1, 1)[:, None]
    return cosines * reference + np.sqrt(1 - cosines**2) * _unit(rows - np.outer(rows @ reference, reference))


def _unit(rows: Doubles, shortest: float = 0.0) -> Doubles:
    return rows / np.maximum(np.sqrt(np.vecdot(rows, rows))[:, None], shortest or 1e-150)


def _evenness(rows: Doubles) -> float:
    return float(np.median(np.abs(_unit(rows)).sum(axis=1)) / rows.shape[1] ** 0.5)
