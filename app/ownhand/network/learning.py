"""Supervised training: batches, when to stop, restarts, and the guards against overfitting."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol, TypeAlias

import numpy as np

from ownhand.network.activations import Array
from ownhand.network.backpropagation import Backpropagation
from ownhand.network.losses import LOSSES, LossName
from ownhand.network.model import Network
from ownhand.network.perceptron import PerceptronRule

RuleName: TypeAlias = Literal["backpropagation", "perceptron"]

# Examples of each class in a step. More smooths the gradient, and costs time.
_HALF_BATCH = 64
# Training stops once the mean error over a round of steps is below the goal: all that is left to learn is noise.
_ROUND = 20
_GOAL = 1e-3


class TrainingError(ArithmeticError):
    """Training gave no usable weights."""


class Rule(Protocol):
    def step(self, rows: Array, targets: Array) -> Array:
        """Learn from one batch, and give its weighted sums from before the change."""

    def error(self, sums: Array, targets: Array) -> float:
        """Give the mean of what the rule tries to lower."""


@dataclass(frozen=True, slots=True)
class Schedule:
    rule: RuleName
    loss: LossName
    learning_rate: float
    max_steps: int
    weight_decay: float = 0.0
    """Each step takes back this share, times the learning rate, of how far a weight has come from its start."""
    restarts: int = 0


def learn(
    start: Callable[[], Network], positives: Array, negatives: Array, schedule: Schedule, rng: np.random.Generator
) -> Network:
    """Train a network from `start` to tell positives from negatives. Of several runs, keep the one that errs least."""
    runs = []
    with np.errstate(over="ignore", invalid="ignore"):
        for _ in range(schedule.restarts + 1):
            network, error = _run(start(), positives, negatives, schedule, rng)
            if np.isfinite(error) and np.isfinite(network.parameters).all():
                runs.append((error, network))
    if not runs:
        raise TrainingError("Training gave weights that aren't finite. Try a lower learning rate.")
    return min(runs, key=lambda run: run[0])[1]


def _run(
    start: Network, positives: Array, negatives: Array, schedule: Schedule, rng: np.random.Generator
) -> tuple[Network, float]:
    """Give a network and its error. Short of the goal, it is the mean of the last steps, to even out their noise."""
    network = start.with_parameters(start.parameters.copy())
    rule: Rule = (
        PerceptronRule(network, schedule.learning_rate)
        if schedule.rule == "perceptron"
        else Backpropagation(network, LOSSES[schedule.loss], schedule.learning_rate)
    )
    rows = np.concatenate([positives, negatives], dtype=network.parameters.dtype)
    targets = np.repeat(np.array([1, 0], rows.dtype), _HALF_BATCH)
    decay = schedule.learning_rate * schedule.weight_decay
    average = network.parameters.copy()
    for done in range(0, schedule.max_steps, _ROUND):
        size = min(_ROUND, schedule.max_steps - done), _HALF_BATCH
        batches = np.hstack([rng.integers(len(positives), size=size), rng.integers(len(positives), len(rows), size)])
        sums = []
        for step, batch in enumerate(batches, done):
            sums.append(rule.step(rows.take(batch, axis=0), targets))
            network.parameters -= decay * (network.parameters - start.parameters)
            average += 4 / (step + 4) * (network.parameters - average)  # a step counts as the cube of its number
        if rule.error(np.array(sums), targets) < _GOAL:
            break
    else:
        network.parameters[:] = average
    errors = [rule.error(network.weighted_sum(group), targets[[i]]) for group, i in ((positives, 0), (negatives, -1))]
    return network, sum(errors) / 2
