from itertools import product

import numpy as np
import pytest

from ownhand.network.activations import ACTIVATIONS
from ownhand.network.backpropagation import backpropagate
from ownhand.network.losses import LOSSES
from ownhand.network.model import Network

DIFFERENTIABLE = ["piecewise_linear", "linear", "sigmoid", "tanh", "relu"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("step", [0, 0, 1, 1, 1]),
        ("sign", [-1, -1, 1, 1, 1]),
        ("piecewise_linear", [0, 0.25, 0.5, 0.75, 1]),
        ("linear", [-1000, -0.25, 0, 0.25, 1000]),
        ("sigmoid", [0, 0.437823, 0.5, 0.562177, 1]),
        ("tanh", [-1, -0.244919, 0, 0.244919, 1]),
        ("relu", [0, 0, 0, 0.25, 1000]),
    ],
)
def test_activations(name, expected):
    with np.errstate(all="raise"):
        assert ACTIVATIONS[name].apply(np.array([-1000, -0.25, 0, 0.25, 1000])) == pytest.approx(expected, abs=1e-6)


def test_a_sign_perceptron_fires_when_two_of_three_inputs_are_on():
    perceptron = Network([3, 1], "sign", np.array([0.3, 0.3, 0.3, -0.4]))
    rows = np.array(list(product([0.0, 1.0], repeat=3)))
    assert (perceptron.weighted_sum(rows) >= 0).tolist() == [row.sum() >= 2 for row in rows]


def test_the_shortcut_adds_to_the_output():
    hidden, output, shortcut = [1, -1, 0.5], [2, 0.25], [10, 100]
    network = Network([2, 1, 1], "relu", np.array([*hidden, *output, *shortcut]))
    assert network.weighted_sum(np.array([[3.0, 1.0], [1.0, 3.0]])).tolist() == [2 * 2.5 + 0.25 + 130, 0.25 + 310]


@pytest.mark.parametrize(("shape", "count"), [([3, 1], 3), ([3, 1], 5), ([3, 2], 8)])
def test_parameters_must_fit_a_shape_with_one_output(shape, count):
    with pytest.raises(ValueError, match="parameters"):
        Network(shape, "relu", np.zeros(count))


@pytest.mark.parametrize("activation", DIFFERENTIABLE)
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize(("shape", "shortcut"), [([4, 1], False), ([4, 5, 1], True), ([4, 5, 3, 2, 1], False)])
def test_gradients_match_finite_differences(activation, loss, shape, shortcut):
    rng = np.random.default_rng(0)
    network = Network.random(shape, activation, rng, shortcut=shortcut)
    network = network.with_parameters(rng.normal(0, 0.5, len(network.parameters)))
    rows, targets = rng.normal(size=(12, 4)), np.arange(12.0) % 2
    gradient = network.with_parameters(np.full_like(network.parameters, np.nan))

    backpropagate(network, LOSSES[loss], rows, targets, gradient)

    def total(nudge):
        return LOSSES[loss].value(network.with_parameters(network.parameters + nudge).weighted_sum(rows), targets).sum()

    expected = [(total(nudge) - total(-nudge)) / 2e-6 for nudge in 1e-6 * np.eye(len(network.parameters))]
    assert gradient.parameters == pytest.approx(expected, abs=1e-6)
    assert gradient.layers[0].weights.any()
