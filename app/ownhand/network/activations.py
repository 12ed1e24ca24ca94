"""What a neuron does with its weighted sum."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.floating[Any]]
ActivationName: TypeAlias = Literal["step", "sign", "piecewise_linear", "linear", "sigmoid", "tanh", "relu"]


@dataclass(frozen=True, slots=True)
class Activation:
    apply: Callable[[Array], Array]
    slope: Callable[[Array], NDArray[Any]] | None
    """The derivative, from the neuron's output. None for a jump, through which no error can flow back."""


def sigmoid(sums: Array) -> Array:
    """The logistic function, in a form that can't overflow."""
    outputs: Array = 0.5 + 0.5 * np.tanh(0.5 * sums)
    return outputs


ACTIVATIONS: dict[ActivationName, Activation] = {
    "step": Activation(lambda sums: (sums >= 0).astype(sums.dtype), None),
    "sign": Activation(lambda sums: np.where(sums >= 0, 1, -1).astype(sums.dtype), None),
    "piecewise_linear": Activation(lambda sums: np.clip(sums + 0.5, 0, 1), lambda out: (out > 0) & (out < 1)),
    "linear": Activation(lambda sums: sums, np.ones_like),
    "sigmoid": Activation(sigmoid, lambda out: out * (1 - out)),
    "tanh": Activation(np.tanh, lambda out: 1 - out * out),
    "relu": Activation(lambda sums: np.maximum(sums, 0), lambda out: out > 0),
}
