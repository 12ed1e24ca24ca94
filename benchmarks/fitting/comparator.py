"""Fit the comparator of timings, on episodes of enrolling one typist and then testing them against others."""

from typing import NamedTuple

import numpy as np

from ownhand.inputs.base import Floats, Observation
from ownhand.inputs.keystroke.comparator import SHAPE, pooled
from ownhand.inputs.keystroke.prior import views
from ownhand.inputs.keystroke.rhythm import fit_rhythm, timings
from ownhand.network.activations import Array
from ownhand.network.backpropagation import Backpropagation
from ownhand.network.losses import LOSSES, Loss
from ownhand.network.model import Network

EPISODES_EACH = 50
"""For each person."""
ENROLLED = 5, 10, 10, 20, 40
"""An episode enrols one of these numbers of typings."""
LATER = 100
"""Attempts come from so many typings after those."""
OWNERS, STRANGERS, COMPANY = 20, 60, 21
"""An episode's attempts of each sort, and the other people enrolled in two episodes of three."""
STEPS, BATCH, RATE, DECAY = 60_000, 256, 0.06, 1e-4
"""At a higher rate, many of the hidden neurons stop firing for good."""
RUNS = 3
"""From other random weights. The run with the least error is kept."""


class Episodes(NamedTuple):
    attempts: Floats
    """The comparator's input, by attempt and timing."""
    is_owner: Floats


def fit_comparator(sets: list[list[list[Observation]]]) -> Array:
    """Give the weights. Each set holds each of its people's typings of one text, oldest first."""
    rng = np.random.default_rng(0)
    episodes = [draw_episodes(people, rng) for people in sets]
    runs = [_run(episodes, rng) for _ in range(RUNS)]
    return min(runs, key=lambda network: sum(_error(network, one) for one in episodes)).parameters


def _run(episodes: list[Episodes], rng: np.random.Generator) -> Network:
    sizes = np.array([len(one.is_owner) for one in episodes])
    network = Network.random(SHAPE, "relu", rng)
    rule, average = Backpropagation(network, _pooled(LOSSES["cross_entropy"]), RATE), network.parameters.copy()
    for step, chosen in enumerate(rng.choice(len(episodes), STEPS, p=sizes / sizes.sum())):
        batch = rng.integers(sizes[chosen], size=BATCH)
        rule.step(episodes[chosen].attempts[batch].reshape(-1, SHAPE[0]), episodes[chosen].is_owner[batch])
        network.parameters *= 1 - DECAY
        average += 16 / (step + 16) * (network.parameters - average)  # over about the last tenth of the steps
    return network.with_parameters(average)


def _error(network: Network, episodes: Episodes) -> float:
    outputs = network.weighted_sum(episodes.attempts.reshape(-1, SHAPE[0]))
    return float(_pooled(LOSSES["cross_entropy"]).value(outputs, episodes.is_owner).sum())


def _pooled(loss: Loss) -> Loss:
    """Give the loss for outputs on single timings, when only whole typings have targets."""

    def slope(outputs: Array, targets: Array) -> Array:
        outputs = outputs.reshape(len(targets), -1)
        return loss.slope(pooled(outputs), targets).repeat(outputs.shape[1]) / outputs.shape[1] ** 0.5

    return Loss(lambda outputs, targets: loss.value(pooled(outputs.reshape(len(targets), -1)), targets), slope)


def draw_episodes(people: list[list[Observation]], rng: np.random.Generator) -> Episodes:
    attempts = [_episode(people, rng) for _ in range(EPISODES_EACH * len(people))]
    return Episodes(np.vstack(attempts), np.tile(np.float32([1, 0]).repeat([OWNERS, STRANGERS]), len(attempts)))


def _episode(people: list[list[Observation]], rng: np.random.Generator) -> Floats:
    user, *others = (people[at] for at in rng.permutation(len(people)))
    count = rng.choice(ENROLLED)
    end = count + int(rng.random() ** 2 * (len(user) - count - OWNERS))  # mostly early, as real users enrol
    size = COMPANY if len(others) > COMPANY and rng.random() < 2 / 3 else 0
    company, strangers = [person[:end][-10:] for person in others[:size]], others[size:]
    encoder, _ = fit_rhythm(user[end - count : end], company, rng, shared_text=bool(company) or rng.random() < 1 / 2)

    def later(person: list[Observation]) -> Observation:
        typings = person[: end + LATER][min(end, len(person) - OWNERS) :]
        return typings[rng.integers(len(typings))]

    typists = [user] * OWNERS + [strangers[at] for at in rng.integers(len(strangers), size=STRANGERS)]
    rows, model = views(timings(list(map(later, typists)))), encoder.deviations
    return model.described(model.misses(rows)).reshape(*rows.shape, SHAPE[0])
