"""Embeddings, in which identity is a direction, and the plain matcher is the cosine."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any, Self

import numpy as np

from ownhand.inputs.base import Examples, Floats
from ownhand.inputs.variation.habits import find_habits
from ownhand.inputs.variation.population import draw, impostor_weight, pool_size
from ownhand.inputs.vector import parameters
from ownhand.inputs.vector.geometry import Doubles, direction, evenness, unit
from ownhand.inputs.vector.space import Space


def is_embedding(own: Doubles) -> bool:
    """Tell by the user's own samples, so that no company can change the answer."""
    rows = own[-8:]
    if rows.shape[1] < parameters.SHORTEST_EMBEDDING or evenness(rows) < 0.4:
        return False
    changes = np.diff(rows, axis=0)
    changes = changes[changes.any(axis=1)]
    return evenness(changes if len(changes) else direction(rows)) >= parameters.EVEN


def directions(own: Doubles, others: Sequence[Doubles]) -> list[Floats]:
    return [direction(rows).astype(np.float32) for rows in (own, *others)]


@dataclass(frozen=True, slots=True)
class Direction:
    space: Space
    references: Floats
    """The mean direction of each of the user's habits."""

    def encode(self, rows: Doubles) -> Floats:
        placed = self.space.place(rows)
        return _features(self.cosines(placed), placed)

    def cosines(self, placed: Doubles) -> Doubles:
        """Give each row's cosine with the nearest habit."""
        return np.asarray((placed @ self.references.T).max(axis=1))

    def state(self) -> dict[str, Any]:
        axes = self.space.axes.astype(np.float16)
        return {"centre": self.space.centre, "axes": axes, "radius": self.space.radius, "references": self.references}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        return cls(Space(state["centre"], state["axes"].astype(np.float32), state["radius"]), state["references"])


def fit_direction(own: Doubles, others: Sequence[Doubles], rng: np.random.Generator) -> tuple[Direction, Examples]:
    """Learn from company only if there is enough of it, and its cosines with the user show that they share a model."""
    if len(others) < parameters.FEWEST_PEOPLE:
        return _fit(Space.fit(own, [], rng), own, [], others, rng)
    space = Space.fit(own, others, rng)
    firsts = space.place(np.array([rows[0] for rows in (own, *others)]))
    cosines = firsts @ firsts[1:].T
    if _shares_a_model(cosines[:1], own.shape[1]) and not _is_far_steadier(space, own, others):
        return _fit(space, own, others, [], rng)
    model, examples = _fit(Space.fit(own, [], rng), own, [], others, rng)
    is_foreign = _shares_a_model(cosines[1:][~np.eye(len(others), dtype=bool)].reshape(len(others), -1), own.shape[1])
    return model, replace(examples, people=0) if is_foreign else examples


def _shares_a_model(cosines: Doubles, size: int) -> bool:
    """One model's embeddings fill few of their dimensions, so their cosines scatter more than random directions' do."""
    spread = np.quantile(np.abs(cosines - np.median(cosines)), 0.68)  # a standard deviation that a few can't widen
    return bool(spread * size**0.5 > 1 + 2 / cosines.shape[1] ** 0.5)


def _is_far_steadier(space: Space, own: Doubles, others: Sequence[Doubles]) -> bool:
    """Tell whether the user's samples lie far closer together than others', as when only theirs have an offset."""
    mine, *theirs = (_own_distance([space.place(rows)]) for rows in (own, *others))
    return any(theirs) and 0 < parameters.STEADIER * mine < float(np.median([one for one in theirs if one]))


def _unshared(space: Space, own: Doubles, others: Sequence[Doubles]) -> float:
    """Give the share of the user's squared length that is surely their own.

    What takes them further from the centre than most people may come from their camera or their software, and then a
    stranger who uses the same has it too.
    """
    usual = np.quantile([space.squared_length(rows) for rows in others], 0.9)
    return float(np.clip(usual / max(space.squared_length(own), 1e-30), 0.01, 1))


def _fit(
    space: Space, own: Doubles, trusted: Sequence[Doubles], untrusted: Sequence[Doubles], rng: np.random.Generator
) -> tuple[Direction, Examples]:
    """`trusted` people are trained and calibrated on. `untrusted` ones can only make the threshold stricter."""
    unshared = _unshared(space, own, trusted) if trusted else 1
    own, others = space.place(own), [space.place(rows) for rows in trusted]
    habits = [own[group] for group in find_habits(own.astype(np.float32), np.ones(len(own), np.float32))]
    model = Direction(space, unit(np.array([rows.mean(axis=0) for rows in habits])).astype(np.float32))
    count = pool_size(own.shape[1]) // 2  # only one number in a row has much to teach
    # Evenly spaced quantiles take chance out of the tail.
    normal = np.array([NormalDist().inv_cdf((at + 0.5) / count) for at in range(count)])
    spread = parameters.STRANGER_SPREAD / own.shape[1] ** 0.5

    # Each person gives 12 distances, so that all weigh the same.
    seen = np.array([np.resize(1 - model.cosines(rows), 12) for rows in others or map(space.place, untrusted)])
    lone = np.median(seen) / parameters.STRANGER_DISTANCE if others else parameters.LONE_DISTANCE
    distance = _own_distance(habits)
    if not distance or (len(own) == 2 and distance > 2 / 3):  # one sample, or two of which one is a stray
        distance = lone
    middle = min(parameters.STRANGER_DISTANCE * distance, 1)
    if untrusted:
        middle = np.clip(np.median(seen), middle / 2, middle)
    impostors = middle * (1 - np.tanh(spread * normal))
    strangers = unshared * _stranger_distances(seen, spread, normal) if others else impostors
    later = min(parameters.LATER_DISTANCE * distance, 0.7 * strangers.mean()) * rng.lognormal(0, 0.4, count)

    def rows_at(distances: Doubles, people: Sequence[Doubles]) -> Floats:
        return _synthesise(model.references, distances, people, rng)

    return model, Examples(
        positives=rows_at(later, [rows - rows.mean(axis=0) for rows in (*habits, *others) if len(rows) > 1]),
        negatives=rows_at(strangers, others[::2]),
        strangers=rows_at(strangers, others[1::2]),
        people=len(seen),
        shortcut=np.eye(1, own.shape[1] + 1, dtype=np.float32)[0],
        rate_scale=((len(others) + 1) / (len(others) + parameters.FEWEST_PEOPLE)) ** 2,
        impostors=rows_at(impostors, others[1::2]) if others else None,
        impostor_weight=impostor_weight(len(others)),
        negligible_fnmr=parameters.NEGLIGIBLE_FNMR,
    )


def _features(cosines: Doubles, placed: Doubles | Floats) -> Floats:
    """The cosine is scaled up, so that it outweighs any one number of the direction."""
    return np.concatenate([4 * cosines[:, None], placed], axis=1, dtype=np.float32)


def _own_distance(habits: list[Doubles]) -> float:
    """Give the mean distance of a sample from the others of its habit, or 0 if there is only one sample."""
    if len(habits[0]) < 2:
        return 0
    cosines = np.concatenate([np.vecdot(unit(rows), unit(rows.sum(axis=0) - rows)) for rows in habits])
    return max(float(1 - cosines.mean()), 1e-5)


def _stranger_distances(seen: Doubles, spread: float, normal: Doubles) -> Doubles:
    """Fit a bell curve, bent to stay above 0, to each person's distances. Few people may only widen `spread`."""
    people = len(seen)
    near, middle, far = np.maximum(np.quantile(seen, [0.16, 0.5, 0.84]), 1e-5)
    variance = (max(middle - near, (far - near) / 2) / middle) ** 2
    variance = max(variance, np.average([variance, spread**2], weights=[people, parameters.FEWEST_PEOPLE]))
    return np.asarray(middle * (1 - np.tanh((variance * (1 + 1 / people)) ** 0.5 * normal)))


def _synthesise(references: Floats, distances: Doubles, people: Sequence[Doubles], rng: np.random.Generator) -> Floats:
    """Make rows at these distances from the references, which point otherwise as the people's do, blurred by noise."""
    count, size = len(distances), references.shape[1]
    rows = rng.standard_normal((count, size), np.float32)
    if people:
        rows *= (0.5 + parameters.FEWEST_PEOPLE / len(people)) / size**0.5
        rows += draw(unit(np.vstack(people)).astype(np.float32), count, rng)
    cosines, nearest = (1 - distances).clip(-1, 1), draw(references, count, rng)
    rows -= np.vecdot(rows, nearest)[:, None] * nearest
    rows *= np.sqrt((1 - cosines**2) / np.vecdot(rows, rows))[:, None].astype(np.float32)
    rows += cosines.astype(np.float32)[:, None] * nearest
    return _features(cosines, rows)
