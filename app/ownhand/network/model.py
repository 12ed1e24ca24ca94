"""Fully connected layers of neurons, with one output and an optional shortcut to it from the input."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from ownhand.network.activations import ACTIVATIONS, ActivationName, Array


class Layer(NamedTuple):
    weights: Array
    """A column for each neuron."""
    biases: Array


def count_parameters(shape: Sequence[int], *, shortcut: bool) -> int:
    return sum((inputs + 1) * neurons for inputs, neurons in pairwise(shape)) + shortcut * shape[0]


class Network:
    """`shape` is the layer sizes from input to output, so `[3, 1]` is a single perceptron with three inputs.

    All weights lie in the one flat array `parameters`, of which `layers` and `shortcut` are views.
    A learning rule can thus move them all in one operation, and a gradient is a network of the same shape.
    If `parameters` has several rows, it is a stack of networks, and the n-th of them takes the n-th row of input.
    """

    __slots__ = ("activation", "layers", "parameters", "shape", "shortcut")

    def __init__(self, shape: Sequence[int], activation: ActivationName, parameters: Array) -> None:
        """`parameters` holds each layer's weights and then its biases, and last the shortcut, if there is one."""
        *stack, count = parameters.shape
        if shape[-1] != 1 or count - count_parameters(shape, shortcut=False) not in (0, shape[0]):
            raise ValueError(f"{count} parameters don't make a network of shape {shape} with one output.")
        self.shape = list(shape)
        self.activation = activation
        self.parameters = parameters
        self.layers: list[Layer] = []
        start = 0
        for inputs, neurons in pairwise(shape):
            biases = start + inputs * neurons
            weights = parameters[..., start:biases].reshape(*stack, inputs, neurons)
            start = biases + neurons
            self.layers.append(Layer(weights, parameters[..., biases:start]))
        self.shortcut = parameters[..., start:] if count > start else None

    @classmethod
    def random(
        cls, shape: Sequence[int], activation: ActivationName, rng: np.random.Generator, *, shortcut: bool = False
    ) -> Self:
        """Draw weights that pass a signal from layer to layer at about the same strength."""
        network = cls(shape, activation, np.zeros(count_parameters(shape, shortcut=shortcut), np.float32))
        for weights, _ in network.layers:
            weights[:] = rng.standard_normal(weights.shape, np.float32) / len(weights) ** 0.5
        return network

    def with_parameters(self, parameters: Array) -> Self:
        return type(self)(self.shape, self.activation, parameters)

    def forward(self, rows: Array) -> tuple[list[Array], Array]:
        """Give what each layer receives, and the output neuron's weighted sum, for each row."""
        activate = ACTIVATIONS[self.activation].apply
        times, dot = (np.vecmat, np.vecdot) if self.parameters.ndim > 1 else (np.matmul, np.matmul)
        signals = [rows]
        for weights, biases in self.layers[:-1]:
            signals.append(activate(times(signals[-1], weights) + biases))
        weights, biases = self.layers[-1]
        sums = dot(signals[-1], weights[..., 0]) + biases[..., 0]
        if self.shortcut is not None:
            sums += dot(rows, self.shortcut)
        return signals, sums

    def weighted_sum(self, rows: Array) -> Array:
        """Give the output before any activation, which ranks rows even where a step would tie them."""
        return self.forward(rows)[1]
