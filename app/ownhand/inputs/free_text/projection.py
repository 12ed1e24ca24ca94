"""The encoder for free text: habits projected on the directions in which people differ most, and vary least."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ownhand.inputs.base import Encoder, Examples, Floats, Observation, Others
from ownhand.inputs.free_text.habits import FAMILIES, HABITS, Numbers

DIRECTIONS = 48
"""More gain little, and each adds 160 bytes to a template."""
FREEDOM = 20
"""Degrees of freedom of the Student's t that a sample is scored by. Fewer forgive a short or odd text more."""
WITHIN_WEIGHT = 100
"""How many texts the guess that habits vary independently is worth."""
SCALE_WEIGHT = 8
"""How many texts the guess at how much each habit varies is worth."""
BETWEEN_WEIGHT = 8
"""How many people the guess at how people differ is worth."""
OWN_WEIGHT = 30
"""How many of the user's own texts it takes to count as much as everybody's steadiness."""
CAUTION = 0.6
"""Made-up strangers differ by this share of the guessed spread. Lower is safer in a new collection, and harsher."""
DRAWS = 800

_UNIT = np.concatenate([np.full(family.size, family.within) for family in FAMILIES.values()])
_BETWEEN = np.concatenate([np.full(family.size, family.between) for family in FAMILIES.values()])


@dataclass(frozen=True, slots=True)
class HabitEncoder(Encoder):
    centre: Floats
    projection: Floats
    """To directions in which the user's texts deviate by about 1. Its values fit float16."""
    crowd: Floats
    """Where everybody's texts lie in those directions, and `spread` how widely."""
    spread: Floats

    def encode(self, observations: Sequence[Observation]) -> Floats:
        return self.rows(self.project(_scaled(observations)))

    def project(self, habits: Numbers) -> Numbers:
        return (habits - self.centre) @ self.projection

    def rows(self, deviations: Numbers) -> Floats:
        """Give each deviation, its share of the distance from the user, and the distance from the crowd."""
        squares = deviations**2
        total = squares.sum(axis=1, keepdims=True) + 1e-9
        from_crowd = (((deviations - self.crowd) / self.spread) ** 2).sum(axis=1, keepdims=True)
        shares = squares * _surprise(total) / total
        return np.hstack([np.arcsinh(deviations), shares, _surprise(from_crowd)], dtype=np.float32)

    def state(self) -> dict[str, Any]:
        projection = self.projection.astype(np.float16)
        return {"centre": self.centre, "projection": projection, "crowd": self.crowd, "spread": self.spread}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        return cls(**{name: values.astype(np.float32) for name, values in state.items()})


def fit_habits(own: Sequence[Observation], others: Others, rng: np.random.Generator) -> tuple[Encoder, Examples]:
    """Fit a linear discriminant to the population, blended with guesses that matter less as it grows."""
    mine, people = _scaled(own), [_scaled(person) for person in others]
    held_out = people[::4]
    trained = [person for at, person in enumerate(people) if at % 4]
    centre = mine.mean(axis=0)

    within = _within([mine, *people])
    means = np.array([centre, *(person.mean(axis=0) for person in trained)])
    crowd = means.mean(axis=0)
    between = ((means - crowd).T @ (means - crowd) + BETWEEN_WEIGHT * np.diag(_BETWEEN**2)) / (
        len(trained) + BETWEEN_WEIGHT
    )
    whiten = np.linalg.inv(np.linalg.cholesky(within)).T
    variances, axes = np.linalg.eigh(whiten.T @ between @ whiten)
    variances, projection = variances[-DIRECTIONS:], whiten @ axes[:, -DIRECTIONS:]

    steadiness = ((((mine - centre) @ projection) ** 2).sum(axis=0) + OWN_WEIGHT) / (len(mine) - 1 + OWN_WEIGHT)
    scale = np.sqrt(steadiness * (1 + 1 / len(mine)))
    trust = len(trained) / (len(trained) + BETWEEN_WEIGHT)
    encoder = HabitEncoder(
        centre.astype(np.float32),
        (projection / scale).astype(np.float16).astype(np.float32),
        ((crowd - centre) @ projection / scale).astype(np.float32),
        (np.sqrt(variances + 1) / scale / max(trust, 0.01) ** 0.5).astype(np.float32),
    )

    def noise(count: int) -> Numbers:
        return rng.standard_normal((count, DIRECTIONS)) * (FREEDOM / rng.chisquare(FREEDOM, (count, 1))) ** 0.5

    def made_up(count: int, share: float) -> Numbers:
        people = rng.standard_normal((count, DIRECTIONS)) * share * np.sqrt(variances)
        return encoder.crowd + (people + noise(count)) / scale

    def real(group: list[Numbers]) -> list[Numbers]:
        return [encoder.project(person) for person in group]

    strangers = np.vstack([*real(held_out), made_up(DRAWS // (1 + len(held_out)), CAUTION)])
    return encoder, Examples(
        positives=encoder.rows(noise(DRAWS)),
        negatives=encoder.rows(np.vstack([*real(trained), made_up(DRAWS, 1)])),
        strangers=encoder.rows(strangers),
        people=len(held_out),
        shortcut=np.r_[np.zeros(DIRECTIONS), -np.ones(DIRECTIONS), 1].astype(np.float32),
    )


def _scaled(observations: Sequence[Observation]) -> Numbers:
    habits: Numbers = np.array(observations)[:, :HABITS] / _UNIT
    return habits


def _within(people: list[Numbers]) -> Numbers:
    """Give the covariance of one person's habits from text to text."""
    residuals = np.vstack([person - person.mean(axis=0) for person in people])
    count = len(residuals) - len(people)
    scatter = residuals.T @ residuals
    variances = (scatter.diagonal() + SCALE_WEIGHT) / (count + SCALE_WEIGHT)
    covariance: Numbers = (scatter + WITHIN_WEIGHT * np.diag(variances)) / (count + WITHIN_WEIGHT)
    return covariance


def _surprise(squared: Numbers) -> Numbers:
    """Give minus the log density of a Student's t, up to a constant."""
    return (FREEDOM + DIRECTIONS) / 2 * np.log1p(squared / FREEDOM)
