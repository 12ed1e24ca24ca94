"""The networks that `--compare` ranks against the default."""

from contextlib import suppress

from ownhand.evaluation.bench import Bench
from ownhand.evaluation.matchers.network import NetworkMatcher
from ownhand.matching.settings import NetworkChoice, NetworkSettings, choose_network

CHOICES = (
    NetworkChoice(rule="perceptron"),
    NetworkChoice(hidden=[]),
    NetworkChoice(hidden=[8]),
    NetworkChoice(hidden=[32]),
    NetworkChoice(hidden=[128]),
    NetworkChoice(hidden=[32, 16]),
    *(NetworkChoice(activation=name) for name in ("relu", "tanh", "sigmoid", "piecewise_linear")),
)


def candidate_matchers(bench: Bench) -> list[NetworkMatcher]:
    """Give a matcher for each choice that differs from the default, and that the service would allow."""
    matchers: dict[str, NetworkMatcher | None] = {describe_network(choose_network(bench.inputs)): None}
    for choice in CHOICES:
        with suppress(ValueError):  # too large for these inputs
            matcher = NetworkMatcher(bench, choice)
            matchers.setdefault(describe_network(matcher.network), matcher)
    return list(filter(None, matchers.values()))


def describe_network(network: NetworkSettings) -> str:
    if not network.hidden:
        return "one neuron, perceptron rule" if network.rule == "perceptron" else "one neuron, backpropagation"
    return f"hidden {network.hidden}, {network.activation}"
