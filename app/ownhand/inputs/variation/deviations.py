"""Encodes measurements by how far they lie from the user's nearest habit, and from the population."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ownhand.inputs.base import Floats
from ownhand.inputs.variation import parameters
from ownhand.inputs.variation.whitening import fit_whitening, whiten

_UNJUDGED_SCALE = 2.0**40  # at which every miss is about 0


class Misses(NamedTuple):
    """How some rows differ from the population and from the user."""

    squashed: Floats
    """Signed, and between -1 and 1: from the population, and from the nearest habit."""
    costs: Floats
    """Given the other values: against the population, and against that habit. Last, against it value by value."""
    habits: NDArray[np.intp] | None
    """Which habit each row is nearest to, if there are several."""


@dataclass(frozen=True, slots=True)
class Deviations:
    """The population's model and one for each habit, stacked on the first axis so that one pass serves them all."""

    centres: Floats
    scales: Floats
    axes: Floats
    """For whitening: the population's, and one set that the habits share."""
    gains: Floats
    stand_ins: Floats
    """What takes the place of a missing value: a row of values, and a row for each of its two costs."""

    @classmethod
    def fit(
        cls,
        habits: Sequence[Floats],
        others: Floats,
        judged: NDArray[np.bool_],
        rng: np.random.Generator,
        most_axes: int,
    ) -> Self:
        """Fit to examples of each habit, and of strangers. Values that aren't `judged` have no effect."""
        groups = [others, *habits]
        centres = np.array([rows.mean(axis=0) for rows in groups])
        offsets = [rows - centre for rows, centre in zip(groups, centres, strict=True)]
        scales = parameters.SQUASH * np.array([np.abs(rows).mean(axis=0) for rows in offsets])
        scales[0] *= parameters.POPULATION_SQUASH  # being far from everybody is what makes a row rare
        scales[:, ~judged] = _UNJUDGED_SCALE
        population, *own = (np.tanh(rows / scale) for rows, scale in zip(offsets, scales, strict=True))
        axes, gains = zip(*(fit_whitening(rows, most_axes, rng) for rows in (population, np.vstack(own))), strict=True)
        gain = np.array(gains, np.float32).reshape(2, 1, 1) / np.float32(parameters.TAILS**0.5)
        model = cls(centres[:, None], scales[:, None], np.array(axes), gain, np.empty(0, np.float32))

        # A missing value counts as it does for the strangers nearest to the user, so withholding it gains them nothing.
        length, encoded = len(judged), model.encode(others)
        nearest = np.argsort(encoded @ model.plain_matcher())[-len(others) // parameters.NEAREST_ONE_IN :]
        costs = encoded[nearest, length : 3 * length].mean(axis=0).reshape(2, length)
        return replace(model, stand_ins=np.vstack([others[nearest].mean(axis=0), costs])[:, None])

    @property
    def is_stack(self) -> bool:
        """Whether it holds several users' models, and takes a row for each."""
        return self.gains.ndim > 3

    @property
    def judged(self) -> NDArray[np.bool_]:
        """Which values count, in a row for each user."""
        return np.asarray(self.scales[0, ..., 0, :] < _UNJUDGED_SCALE)

    def encode(self, rows: Floats) -> Floats:
        return self.features(self.misses(rows))

    def misses(self, rows: Floats) -> Misses:
        if self.is_stack:
            rows = rows[:, None]
        missing = np.isnan(rows)
        if incomplete := missing.any():
            rows = np.where(missing, self.stand_ins[0], rows)
        offsets = (rows - self.centres) / self.scales
        habits = None
        if len(offsets) > 2:
            habits = (np.log1p(offsets[1:] ** 2).sum(axis=-1) + self._widths() / 2).argmin(axis=0)
            offsets = np.array([offsets[0], of_habit(offsets, habits)])
        squashed = np.tanh(offsets)
        plain = offsets[1:] * (parameters.SQUASH / parameters.TAILS**0.5)
        costs = np.concatenate([whiten(squashed, self.axes) * self.gains, plain])
        costs *= costs
        costs = np.log1p(np.minimum(costs, parameters.LARGEST_SQUARE, out=costs), out=costs)
        if incomplete:
            # The more are missing, the more each costs: whoever withholds them may have chosen them.
            surcharge = 1 + missing.sum(axis=-1, keepdims=True, dtype=np.float32) / parameters.MISSING_DOUBLES
            np.copyto(costs[1:], self.stand_ins[1:] * surcharge, where=missing)
        return Misses(squashed, costs, habits)

    def features(self, misses: Misses) -> Floats:
        """Give each value's signed miss, its cost given the others, and its cost; then the row's rarity and habit."""
        squashed, costs, habits = misses
        rarity = costs[0].sum(axis=-1, keepdims=True) / 4
        one_hot = [] if habits is None else [np.eye(len(self.centres) - 1, dtype=np.float32)[habits]]
        signed = squashed[0 if one_hot else 1] * parameters.SIGNED_GAIN
        encoded = np.concatenate([signed, costs[1], costs[2], rarity, *one_hot], axis=-1)
        return encoded.reshape(len(encoded), encoded.shape[-1])

    def plain_matcher(self, rarity: float = 1.0) -> Floats:
        """Give weights on an encoded row that make a robust likelihood ratio of the user against the population."""
        length = self.centres.shape[-1]
        weights = np.repeat([0, -1, 4 * rarity * parameters.RARITY], [length, 2 * length, 1])
        widths = self._widths()[:, 0]
        return np.concatenate([weights, widths.mean() - widths if len(widths) > 1 else []]).astype(np.float32)

    def state(self) -> dict[str, Any]:
        models, axes = np.array([self.centres, self.scales]), self.axes.astype(np.float16)
        return {"models": models, "axes": axes, "gains": self.gains, "stand_ins": self.stand_ins}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        models = state["models"]
        return cls(models[0], models[1], state["axes"].astype(np.float32), state["gains"], state["stand_ins"])

    def _widths(self) -> Floats:
        """Give the log of each habit's volume, on the scale of the costs. A wide habit is easier to match."""
        return np.asarray(np.log(self.scales[1:]).sum(axis=-1))


def of_habit(values: Floats, habits: NDArray[np.intp] | None) -> Floats:
    """Of values for the population and then each habit, give those of each row's nearest habit."""
    if habits is None:
        return np.asarray(values[1])
    return np.asarray(np.take_along_axis(values, habits[None, ..., None] + 1, axis=0)[0])
