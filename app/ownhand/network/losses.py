"""How wrong an output is. The output neuron is a sigmoid, and targets are 1 or 0."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from ownhand.network.activations import Array, sigmoid

LossName: TypeAlias = Literal["squared_error", "cross_entropy"]


@dataclass(frozen=True, slots=True)
class Loss:
    """Both functions take the output neuron's weighted sums and the targets, and answer for each example."""

    value: Callable[[Array, Array], Array]
    slope: Callable[[Array, Array], Array]
    """The derivative by the weighted sum."""


def _squared_error_slope(sums: Array, targets: Array) -> Array:
    outputs = sigmoid(sums)
    return 2 * (outputs - targets) * outputs * (1 - outputs)


LOSSES: dict[LossName, Loss] = {
    "squared_error": Loss(lambda sums, targets: (sigmoid(sums) - targets) ** 2, _squared_error_slope),
    "cross_entropy": Loss(
        lambda sums, targets: np.logaddexp(0, sums) - targets * sums,
        lambda sums, targets: sigmoid(sums) - targets,
    ),
}
