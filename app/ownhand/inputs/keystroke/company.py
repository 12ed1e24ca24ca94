"""How far other typists can stand for the strangers whom a user will meet.

The user is the one person known to come from those strangers' population. So the company is compared with the user: in
its pattern over the keys, to decide how far it may loosen the threshold, and in a few summaries, to
correct the calibration.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from math import exp, log1p
from typing import Self

import numpy as np

from ownhand.inputs.base import Floats
from ownhand.inputs.keystroke import parameters
from ownhand.inputs.keystroke.parameters import EXCERPT
from ownhand.inputs.keystroke.prior import clock_tick, progress
from ownhand.inputs.variation.population import Population, Prior, impostor_weight
from ownhand.inputs.variation.sample import Sample


@dataclass(frozen=True, slots=True)
class _Summaries:
    """How the user differs from the company's average person, in a few numbers.

    They are: the level of each part of a row, how strongly the common pattern is followed, the log of the remaining
    distance from the centre, and the log of the noise in each part.
    """

    centre: Floats
    directions: Floats
    """Orthonormal rows, along which the levels and the common pattern are measured."""
    parts: Sequence[int]
    differences: Floats
    squared_z: Floats
    """Each difference squared, over the company's variance in that summary."""

    @classmethod
    def of(cls, sample: Sample, parts: Sequence[int]) -> Self:
        """The user is first in `sample`."""
        centre = sample.means[1:].mean(axis=0)
        levels = _unit(np.eye(len(parts), dtype=np.float32).repeat(parts, axis=1))
        directions = np.vstack([levels, _unit(centre - centre @ levels.T @ levels)])
        along = (sample.means - centre) @ directions.T
        distances = np.linalg.norm(sample.means - centre - along @ directions, axis=1)
        noises = sample.sums(np.abs(sample.deviations) @ levels.T) / sample.counts[:, None]
        values = np.hstack([along, np.log(np.c_[distances, noises] + 1e-3)], dtype=np.float32)
        differences = values[0] - values[1:].mean(axis=0)
        return cls(centre, directions, parts, differences, differences**2 / (values[1:].var(axis=0) + 1e-9))

    def shift(
        self, log_odds: float, rng: np.random.Generator, means: Floats, deviations: Floats
    ) -> tuple[Floats, Floats]:
        """Give some strangers the user's summaries, though never more distance or noise than they have.

        The further the user lies from the company in a summary, the likelier it is that strangers as a whole do too.
        `log_odds` is how likely that is beforehand.
        """
        chosen = rng.logistic(size=(len(means), 1)) < log_odds + self.squared_z / 2
        along, logs = np.hsplit(self.differences * chosen, [len(self.directions)])
        narrower, steadier = np.hsplit(np.exp(np.minimum(logs, 0)), [1])
        means = self.centre + along @ self.directions + narrower * (means - self.centre)
        return means, steadier.repeat(self.parts, axis=1) * deviations


def population_of(
    own: Floats, people: Sequence[Floats], prior: Prior, parts: Sequence[int], rng: np.random.Generator
) -> Population:
    """Blend the prior with the people, as far as they seem to type the text as the user does.

    `parts` gives the lengths of a row's holds, its gaps, and then any fields of touch.
    """
    gaps = slice(parts[0], parts[0] + parts[1])
    own, people = own[-EXCERPT:], _following_the_text(people, gaps, prior.centre)
    timings = [rows[:, : gaps.stop] for rows in (own, *people[:EXCERPT])]
    if len(people) < parameters.FEWEST_TYPISTS or not _on_one_clock(timings):
        return Population([], prior, rng)
    sample = Sample([own, *people], prior.centre)
    summaries = _Summaries.of(sample, parts)
    evidence = _evidence(sample.means[:, gaps])
    atypical = np.minimum(summaries.squared_z, 3**2).mean()  # so that no one summary decides
    if atypical > parameters.ATYPICAL + evidence:
        return Population([], prior, rng)

    mine, *theirs = map(progress, timings)
    log_odds = parameters.SHIFT_ODDS + parameters.PRACTICE_LAG * max(float(np.median(theirs)) - mine, 0)
    distrust = exp(-parameters.TRUST_RATE * max(evidence - parameters.LEAST_EVIDENCE, 0))
    weight = max(prior.impostor_weight, distrust, impostor_weight(len(people), parameters.HALF_TRUSTED))
    shift = partial(summaries.shift, log_odds, rng)
    return Population(people, replace(prior, impostor_weight=weight, shift=shift), rng)


def _following_the_text(people: Sequence[Floats], gaps: slice, fallback: Floats) -> list[Floats]:
    """Leave out ids that follow a clear common pattern far less than others do, as made-up ones among real people."""
    if not people:
        return []
    means = Sample(people, fallback).means[:, gaps]
    patterns = _unit(means - means.mean(axis=1, keepdims=True))
    correlations = np.vecdot(patterns, _unit(patterns.sum(axis=0) - patterns))
    usual = np.quantile(correlations, 7 / 8)
    follows = (correlations > usual * parameters.FOLLOWED) | (usual < parameters.FOLLOWED)
    return list(compress(people, follows)) if follows.mean() > 2 / 3 else []  # of many, some would slip through


def _evidence(means: Floats) -> float:
    """Give the log likelihood ratio that the first person's pattern over the keys is correlated with the others'.

    The correlation counts only as far as the others have more of a pattern in common than chance gives.
    """
    patterns = means - means.mean(axis=1, keepdims=True)
    common = np.median(patterns[1:], axis=0)  # so that a few real people don't vouch for many made-up ones
    by_chance = np.pi / 2 * patterns[1:].var(axis=0).sum() / (len(means) - 2)
    reliability = max(1 - by_chance / (common @ common + 1e-9), 0)
    correlation = max(float(_unit(patterns[0]) @ _unit(common)), 0)
    return -(len(common) - 1) / 2 * log1p(1e-6 - reliability * correlation**2)


def _unit(rows: Floats) -> Floats:
    return np.asarray(rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-9))


def _on_one_clock(people: Sequence[Floats]) -> bool:
    """Tell whether the others' clock is about as coarse as the first person's, if that is coarse enough to matter."""
    tick = clock_tick(people[0])
    return tick < 1 / 2 or bool(np.median([clock_tick(rows) for rows in people[1:]]) > tick / 2)
