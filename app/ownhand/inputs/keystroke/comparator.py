"""A small network, shared by all users and keys, that says how much each timing speaks for the user.

It was fitted to real typists by `benchmarks.fitting`, so it knows what synthetic examples can't teach: which
misses owners really make on a later day. Its sum over a typing is one input of the user's own network.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ownhand.inputs.base import Floats
from ownhand.inputs.keystroke.parameters import COMPARATOR
from ownhand.inputs.variation.deviations import Deviations, Misses, of_habit
from ownhand.network.model import Network

SHAPE = 13, 16, 1
_TIMINGS_AT_ONCE = 8192  # so that the hidden layer's signals stay in the processor's cache


@dataclass(frozen=True, slots=True)
class ComparedDeviations(Deviations):
    """Deviations of rows from `prior.views`, with the comparator's log-odds as their last feature."""

    def encode(self, rows: Floats) -> Floats:
        step = max(_TIMINGS_AT_ONCE // rows.shape[1], 1)
        if len(rows) > step and not self.is_stack:
            return np.vstack([self.encode(rows[start : start + step]) for start in range(0, len(rows), step)])
        misses = self.misses(rows)
        log_odds = pooled(_outputs(self.described(misses)).reshape(rows.shape) * self.judged)
        return np.concatenate([self.features(misses), log_odds[:, None]], axis=1, dtype=np.float32)

    def plain_matcher(self, rarity: float = 1.0) -> Floats:
        return np.append(Deviations.plain_matcher(self, rarity), np.float32(0))

    def described(self, misses: Misses) -> Floats:
        """Give the comparator's input: a row for each timing of each typing."""
        length = self.centres.shape[-1]
        views, same_view = _views(length)
        centre, scale = (of_habit(values, misses.habits) for values in (self.centres, self.scales))
        columns = np.empty((SHAPE[0], *misses.squashed.shape[1:]), np.float32)
        # The timing's misses and costs, and the typing's means of them.
        columns[:2], columns[2:4] = misses.squashed, misses.costs[1:]
        columns[4], columns[5] = misses.squashed[1] @ same_view, misses.costs[2].mean(axis=-1, keepdims=True)
        # The user's centre and spread there, and the population's. All are bounded, as the fitted ones were.
        columns[6], columns[7] = np.tanh(centre / 2 - 1), np.tanh((centre - self.centres[0]) / self.scales[0])
        columns[8], columns[9] = np.tanh(scale), np.tanh(self.scales[0] / 2)
        columns.reshape(SHAPE[0], -1, length)[10:] = views
        return columns.reshape(SHAPE[0], -1).T


def pooled(outputs: Floats) -> Floats:
    """Join the outputs for each typing's timings. They are correlated, so their sum counts only by its root."""
    return np.asarray(outputs.sum(axis=1) / outputs.shape[1] ** 0.5)


@cache
def _views(length: int) -> tuple[Floats, Floats]:
    """Give which timings are holds and the two sorts of gap, and the matrix that averages over each timing's sort."""
    keys = (length + 2) // 3
    views = np.eye(3, dtype=np.float32).repeat([keys, keys - 1, keys - 1], axis=1)
    return views[:, None], views.T @ (views / views.sum(axis=1, keepdims=True))


def _outputs(rows: Floats) -> Floats:
    """Give `Network.weighted_sum`. For so few neurons and so many rows, the transposed products are quicker."""
    hidden, output = _LAYERS
    signals = hidden.weights.T @ rows.T
    signals += hidden.biases[:, None]
    return np.asarray(output.weights[:, 0] @ np.maximum(signals, 0, out=signals) + output.biases, np.float32)


_LAYERS = Network(SHAPE, "relu", COMPARATOR).layers
