"""Fits an embedding's encoder, and draws its examples at the distances expected of the user and of strangers.

A distance is 1 less the cosine.
"""

from collections.abc import Sequence
from dataclasses import replace
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np

from ownhand.inputs.base import Examples, Floats
from ownhand.inputs.variation.habits import find_habits
from ownhand.inputs.variation.population import draw, impostor_weight, pool_size
from ownhand.inputs.vector import parameters
from ownhand.inputs.vector.embeddings.detection import is_clipped, used_size, values_differ
from ownhand.inputs.vector.embeddings.direction import Direction, features
from ownhand.inputs.vector.embeddings.space import Space
from ownhand.inputs.vector.geometry import Doubles, direction, unit

_ONE_SIGMA = NormalDist().cdf(1)


class _Placed(NamedTuple):
    """Everybody's rows in one space."""

    space: Space
    radius: float
    own: Doubles
    others: list[Doubles]
    unshared: float
    """The share of the user's squared length that is surely their own. What takes them further from the centre than
    most people may come from their camera or their software, and then a stranger who uses the same has it too."""

    @classmethod
    def of(cls, space: Space, directions: Sequence[Doubles]) -> Self:
        offsets = [space.offsets(rows) for rows in directions]
        # The radius is no longer than the user's own offsets, or their samples would never reach a cosine of 1.
        lengths = (np.linalg.norm(rows, axis=1) for rows in (np.vstack(offsets), offsets[0]))
        radius = min(float(np.quantile(one, 1 / 4)) for one in lengths)
        own, *others = (unit(rows, radius) for rows in offsets)
        mine, *theirs = map(_squared_length, offsets)
        usual = np.quantile(theirs, parameters.USUAL) if theirs else mine
        return cls(space, radius, own, others, float(min(usual / max(mine, 1e-30), 1)))


def fit_direction(own: Doubles, others: Sequence[Doubles], rng: np.random.Generator) -> tuple[Direction, Examples]:
    """Learn from company only if there is enough of it, and its embeddings come from the user's model."""
    directions, is_foreign = [direction(rows) for rows in (own, *others)], False
    if len(others) >= parameters.FEWEST_PEOPLE:
        placed = _Placed.of(Space.fit(directions[1:], rng), directions)
        firsts = unit(np.array([rows[0] for rows in directions]) - placed.space.centre)
        cosines = firsts @ firsts[1:].T
        stands_out = placed.unshared < parameters.LEAST_UNSHARED or _is_far_steadier(placed)
        if _shares_a_model(cosines[:1], own.shape[1]) and not (stands_out or values_differ(own, others)):
            return _fit(own, placed, rng, trusted=True)
        among_others = cosines[1:][~np.eye(len(others), dtype=bool)].reshape(len(others), -1)
        is_foreign = _shares_a_model(among_others, own.shape[1])
    model, examples = _fit(own, _Placed.of(Space.plain(own.shape[1]), directions), rng, trusted=False)
    return model, replace(examples, people=0) if is_foreign else examples


def _shares_a_model(cosines: Doubles, size: int) -> bool:
    """One model's embeddings fill few of their dimensions, so their cosines scatter more than random directions' do."""
    spread = np.quantile(np.abs(cosines - np.median(cosines)), 2 * _ONE_SIGMA - 1)  # a robust standard deviation
    return bool(spread * size**0.5 > 1 + 2 / cosines.shape[1] ** 0.5)


def _is_far_steadier(placed: _Placed) -> bool:
    """Tell whether the user's samples lie far closer together than others', as when only theirs have an offset."""
    mine, *theirs = (_own_distance([rows]) for rows in (placed.own, *placed.others))
    return any(theirs) and 0 < parameters.STEADIER * mine < float(np.median([one for one in theirs if one]))


def _fit(raw: Doubles, placed: _Placed, rng: np.random.Generator, *, trusted: bool) -> tuple[Direction, Examples]:
    """Trusted people are trained and calibrated on. Any others can only make the threshold stricter."""
    own, others = placed.own, placed.others if trusted else []
    habits = [own[group] for group in find_habits(own.astype(np.float32), np.ones(len(own), np.float32))]
    references = unit(np.array([rows.mean(axis=0) for rows in habits])).astype(np.float32)
    model = Direction(placed.space, placed.radius, references)
    count = pool_size(own.shape[1]) // 2  # only one number in a row has much to teach
    # Evenly spaced quantiles take chance out of the tail.
    normal = np.array([NormalDist().inv_cdf((at + 0.5) / count) for at in range(count)])
    spread = parameters.STRANGER_SPREAD / used_size(raw) ** 0.5
    ratio = parameters.CLIPPED_DISTANCE if is_clipped(raw) else parameters.STRANGER_DISTANCE
    unshared = placed.unshared**2 if trusted else 1  # squared, as a shared offset also widens strangers' spread

    # Each person gives as many distances, so that all weigh the same.
    seen = np.array([np.resize(1 - model.cosines(rows), 12) for rows in placed.others])
    distance = _own_distance(habits)
    if not distance or (len(own) == 2 and distance > 2 / 3):  # one sample, or two of which one is a stray
        distance = float(np.median(seen)) / ratio if trusted else parameters.LONE_DISTANCE
    middle = min(ratio * distance, unshared)
    if len(seen) and not trusted:
        middle = np.clip(np.median(seen), middle / 2, middle)
    impostors = middle * (1 - np.tanh(spread * normal))
    strangers = unshared * _stranger_distances(seen, spread, normal) if trusted else impostors
    later = min(parameters.LATER_DISTANCE * distance, parameters.LATER_AT_MOST * strangers.mean())

    def rows_at(distances: Doubles, people: Sequence[Doubles]) -> Floats:
        return _synthesise(references, distances, people, rng)

    changes = [rows - rows.mean(axis=0) for rows in (*habits, *others) if len(rows) > 1]
    return model, Examples(
        positives=rows_at(later * rng.lognormal(0, parameters.LATER_SPREAD, count), changes),
        negatives=rows_at(strangers, others[::2]),
        strangers=rows_at(strangers, others[1::2]),
        people=len(seen),
        shortcut=np.eye(1, own.shape[1] + 1, dtype=np.float32)[0],
        rate_scale=parameters.EMBEDDING_RATE * ((len(others) + 1) / (len(others) + parameters.FEWEST_PEOPLE)) ** 2,
        impostors=rows_at(impostors, others[1::2]) if trusted else None,
        impostor_weight=impostor_weight(len(others)),
        negligible_fnmr=parameters.NEGLIGIBLE_FNMR,
    )


def _squared_length(offsets: Doubles) -> float:
    """Give how far one person lies from the centre. Products of different rows leave out what varies among them."""
    products = offsets @ offsets.T
    return float(products[~np.eye(len(offsets), dtype=bool)].mean() if len(offsets) > 1 else products[0, 0])


def _own_distance(habits: list[Doubles]) -> float:
    """Give the usual distance of a sample from the others of its habit, or 0 if there is only one sample."""
    if len(habits[0]) < 2:
        return 0
    distances = 1 - np.concatenate([np.vecdot(unit(rows), unit(rows.sum(axis=0) - rows)) for rows in habits])
    most = parameters.LATER_DISTANCE * np.median(distances)  # so that one sample of somebody else adds little
    return max(float(distances.clip(max=most).mean()), 1e-5)


def _stranger_distances(seen: Doubles, spread: float, normal: Doubles) -> Doubles:
    """Fit a bell curve, bent to stay above 0, to each person's distances. Few people may only widen `spread`."""
    people = len(seen)
    near, middle, far = np.maximum(np.quantile(seen, [1 - _ONE_SIGMA, 1 / 2, _ONE_SIGMA]), 1e-5)
    variance = (max(middle - near, (far - near) / 2) / middle) ** 2
    variance = max(variance, np.average([variance, spread**2], weights=[people, parameters.FEWEST_PEOPLE]))
    return np.asarray(middle * (1 - np.tanh((variance * (1 + 1 / people)) ** 0.5 * normal)))


def _synthesise(references: Floats, distances: Doubles, people: Sequence[Doubles], rng: np.random.Generator) -> Floats:
    """Make rows at these distances from the references, which point otherwise as the people's do, blurred by noise."""
    count, size = len(distances), references.shape[1]
    rows = rng.standard_normal((count, size), np.float32)
    if people:
        rows *= (1 / 2 + parameters.FEWEST_PEOPLE / len(people)) / size**0.5
        rows += draw(unit(np.vstack(people)).astype(np.float32), count, rng)
    cosines, nearest = (1 - distances).clip(-1, 1), draw(references, count, rng)
    rows -= np.vecdot(rows, nearest)[:, None] * nearest
    rows *= np.sqrt((1 - cosines**2) / np.vecdot(rows, rows))[:, None].astype(np.float32)
    rows += cosines.astype(np.float32)[:, None] * nearest
    return features(cosines, rows)
