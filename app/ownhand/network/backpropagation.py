"""Learning by gradient descent: a forward phase, a backward phase, and a step."""

import numpy as np

from ownhand.network.activations import ACTIVATIONS, Array
from ownhand.network.losses import Loss
from ownhand.network.model import Network

# Adam's memories of the gradient and of its square. The second is short because a run is only some hundred steps.
_MOMENTUM = 0.9
_SQUARE_MOMENTUM = 0.99


def backpropagate(network: Network, loss: Loss, rows: Array, targets: Array, gradient: Network) -> Array:
    """Write the gradient of the summed loss into `gradient`, and give the weighted sums of the forward phase."""
    slope = ACTIVATIONS[network.activation].slope
    if slope is None:
        raise ValueError(f"Backpropagation can't learn through {network.activation}, which has no slope.")
    signals, sums = network.forward(rows)
    errors = loss.slope(sums, targets)[:, None]
    if gradient.shortcut is not None:
        np.dot(errors[:, 0], rows, out=gradient.shortcut)
    for depth in reversed(range(len(signals))):
        np.dot(signals[depth].T, errors, out=gradient.layers[depth].weights)
        errors.sum(axis=0, out=gradient.layers[depth].biases)
        if depth:
            errors = np.dot(errors, network.layers[depth].weights.T) * slope(signals[depth])
    return sums


class Backpropagation:
    """Moves a network down the gradient by Adam (Kingma & Ba 2015), a batch at a time."""

    def __init__(self, network: Network, loss: Loss, learning_rate: float) -> None:
        self._network = network
        self._loss = loss
        self._gradient = network.with_parameters(np.zeros_like(network.parameters))
        self._mean = np.zeros_like(network.parameters)
        self._square = np.zeros_like(network.parameters)
        self._steps = 0
        # A neuron with more inputs takes smaller steps, so that one learning rate suits every width.
        self._rates = np.full_like(network.parameters, learning_rate / network.shape[0] ** 0.5)
        for weights, biases in network.with_parameters(self._rates).layers:
            weights[:] = biases[:] = learning_rate / len(weights) ** 0.5

    def step(self, rows: Array, targets: Array) -> Array:
        sums = backpropagate(self._network, self._loss, rows, targets, self._gradient)
        gradient = self._gradient.parameters
        self._steps += 1
        self._mean += (1 - _MOMENTUM) * (gradient - self._mean)
        self._square += (1 - _SQUARE_MOMENTUM) * (gradient * gradient - self._square)
        warm_up = (1 - _SQUARE_MOMENTUM**self._steps) ** 0.5 / (1 - _MOMENTUM**self._steps)
        self._network.parameters -= warm_up * self._rates * self._mean / np.sqrt(self._square + 1e-8)
        return sums

    def error(self, sums: Array, targets: Array) -> float:
        return float(self._loss.value(sums, targets).mean())
