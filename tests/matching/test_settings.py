import subprocess
import sys

import pytest
from pydantic import ValidationError

from ownhand.inputs.vector import VectorInput
from ownhand.matching.settings import NetworkChoice, choose_network

INPUTS = {"x": VectorInput(size=24)}


def test_the_default_has_a_hidden_layer_and_the_perceptron_rule_has_none():
    assert choose_network(INPUTS).hidden
    perceptron = choose_network(INPUTS, NetworkChoice(rule="perceptron"))
    assert (perceptron.hidden, perceptron.activation) == ([], "sign")


def test_omitted_fields_keep_their_value():
    current = choose_network(INPUTS, NetworkChoice(hidden=[5, 3], activation="tanh"))
    changed = choose_network(INPUTS, NetworkChoice(seed=7), current)
    assert changed.model_dump() == current.model_dump() | {"seed": 7}


@pytest.mark.parametrize(
    ("choice", "cause"),
    [
        ({"activation": "step"}, "no slope"),
        ({"activation": "sign", "hidden": []}, "no slope"),
        ({"rule": "perceptron", "hidden": [4]}, "hidden layers"),
        ({"hidden": [512, 512], "max_steps": 50_000}, "too long"),
        ({"hidden": [1], "max_steps": 100_000, "restarts": 20}, "too long"),
        ({"hidden": [1024] * 8, "max_steps": 1}, "weights"),
    ],
)
def test_what_cannot_learn_in_good_time_is_refused(choice, cause):
    with pytest.raises(ValueError, match=cause):
        choose_network(INPUTS, NetworkChoice(**choice))


def test_the_default_is_affordable_for_the_widest_inputs():
    assert choose_network({name: VectorInput(size=4096) for name in "abcd"}).hidden


@pytest.mark.parametrize(
    "choice",
    [
        {"learning_rate": 0},
        {"learning_rate": 1.01},
        {"learning_rate": float("nan")},
        {"hidden": [0]},
        {"hidden": "8"},
        {"max_steps": 0},
        {"restarts": True},
        {"seed": -1},
        {"momentum": 0.9},
    ],
)
def test_a_choice_is_strict_and_bounded(choice):
    with pytest.raises(ValidationError):
        NetworkChoice(**choice)


def test_starting_loads_none_of_scipys_slow_modules():
    loaded = "any(f'scipy.{name}' in sys.modules for name in ('special', 'ndimage', 'linalg', 'spatial', 'fft'))"
    modules = "ownhand.matching.template, ownhand.matching.settings, ownhand.inputs.vector, ownhand.inputs.keystroke"
    subprocess.run([sys.executable, "-c", f"import sys, {modules}; sys.exit({loaded})"], check=True)
