import numpy as np
import pytest

from ownhand.network.learning import Schedule, TrainingError, learn
from ownhand.network.model import Network

ROWS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]], np.float32)
AND = np.array([False, False, False, True])
XOR = np.array([False, True, True, False])


def train(truth, shape, activation, *, rows=ROWS, seed=0, **schedule):
    rng = np.random.default_rng(seed)
    defaults = {"rule": "backpropagation", "loss": "cross_entropy", "learning_rate": 0.2, "max_steps": 400}
    return learn(
        lambda: Network.random(shape, activation, rng), rows[truth], rows[~truth], Schedule(**defaults | schedule), rng
    )


def solves(network, truth):
    return np.array_equal(network.weighted_sum(ROWS) >= 0, truth)


@pytest.mark.parametrize("rate", [0.1, 1])
@pytest.mark.parametrize("activation", ["step", "sign"])
def test_the_perceptron_rule_learns_and(activation, rate):
    network = train(AND, [2, 1], activation, rule="perceptron", learning_rate=rate)
    assert (network.weighted_sum(ROWS) >= 0).tolist() == AND.tolist()


def test_the_perceptron_rule_cannot_learn_xor():
    assert not solves(train(XOR, [2, 1], "sign", rule="perceptron", restarts=5), XOR)


@pytest.mark.parametrize("loss", ["squared_error", "cross_entropy"])
@pytest.mark.parametrize("activation", ["piecewise_linear", "sigmoid", "tanh", "relu"])
def test_a_hidden_layer_learns_xor(activation, loss):
    assert solves(train(XOR, [2, 8, 1], activation, loss=loss), XOR)


def test_restarts_escape_local_minima():
    def solved(restarts):
        runs = (train(XOR, [2, 2, 1], "tanh", seed=seed, max_steps=150, restarts=restarts) for seed in range(8))
        return sum(solves(network, XOR) for network in runs)

    assert solved(0) < solved(8) == 8


def test_training_stops_once_the_error_is_gone():
    long, longer = (train(AND, [2, 4, 1], "tanh", max_steps=steps) for steps in (2_000, 4_000))
    assert np.array_equal(long.parameters, longer.parameters)


def test_the_seed_decides_the_weights():
    first, again, other = (train(XOR, [2, 4, 1], "tanh", seed=seed, max_steps=30).parameters for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_training_starts_from_supplied_weights_and_leaves_them_alone():
    supplied = Network([2, 1], "sign", np.array([1.0, 1.0, -1.5]))
    schedule = Schedule("perceptron", "squared_error", learning_rate=1, max_steps=50)
    for truth, unchanged in ((AND, True), (~AND, False)):
        trained = learn(lambda: supplied, ROWS[truth], ROWS[~truth], schedule, np.random.default_rng(0))
        assert solves(trained, truth)
        assert np.array_equal(trained.parameters, [1, 1, -1.5]) == unchanged


def test_weight_decay_guards_against_learning_noise():
    rng = np.random.default_rng(0)
    rows, labels = rng.normal(size=(200, 20)).astype(np.float32), rng.random(200) < 0.5

    def memorised(decay):
        network = train(labels, [20, 16, 1], "tanh", rows=rows, weight_decay=decay)
        return np.mean((network.weighted_sum(rows) >= 0) == labels)

    assert memorised(0) > 0.98
    assert memorised(1) < 0.9


def test_weights_that_are_not_finite_are_never_returned():
    with pytest.raises(TrainingError):
        train(XOR, [2, 4, 1], "relu", rows=np.where(ROWS, np.inf, ROWS))


@pytest.mark.parametrize(
    ("shape", "activation", "schedule", "cause"),
    [
        ([2, 3, 1], "step", {}, "no slope"),
        ([2, 3, 1], "sign", {}, "no slope"),
        ([2, 3, 1], "sign", {"rule": "perceptron"}, "hidden layers"),
        ([2, 1], "sign", {"rule": "perceptron", "learning_rate": 1.5}, "learning rate"),
    ],
)
def test_what_cannot_learn_is_refused(shape, activation, schedule, cause):
    with pytest.raises(ValueError, match=cause):
        train(XOR, shape, activation, **schedule)
