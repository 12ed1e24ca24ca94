"""Rosenblatt's rule, for a single neuron: move the weights toward each example that it gets wrong."""

from ownhand.network.activations import Array
from ownhand.network.model import Network


class PerceptronRule:
    """Applies the rule's mean correction over a batch."""

    def __init__(self, network: Network, learning_rate: float) -> None:
        if len(network.layers) > 1:
            raise ValueError("The perceptron rule can't train hidden layers.")
        if not 0 < learning_rate <= 1:
            raise ValueError("The perceptron rule needs a learning rate above 0 and at most 1.")
        self._network = network
        self._learning_rate = learning_rate

    def step(self, rows: Array, targets: Array) -> Array:
        sums = self._network.weighted_sum(rows)
        corrections = self._learning_rate * (targets - (sums >= 0)) / len(rows)
        ((weights, biases),) = self._network.layers
        weights[:, 0] += corrections @ rows
        biases += corrections.sum()
        return sums

    def error(self, sums: Array, targets: Array) -> float:
        return float(((sums >= 0) != targets).mean())
