"""The directions in which people's habits differ most and vary least, learned from those enrolled.

Guesses stand in for what has not been seen, so there are directions even for the first user.
"""

from typing import NamedTuple

import numpy as np

from ownhand.inputs.free_text.habits import FAMILIES, Numbers

DIRECTIONS = 48
"""More gain little, and each adds about 350 bytes to a template."""
INDEPENDENCE_WORTH = 300
"""How many texts the guess that habits vary independently is worth. Fewer fits chance correlations."""
WITHIN_WORTH, BETWEEN_WORTH = 8, 30
"""How many texts, and how many people, the guessed spreads are worth."""

_WITHIN = np.concatenate([np.full(family.size, family.within) for family in FAMILIES.values()])
_BETWEEN = _WITHIN * np.concatenate([np.full(family.size, family.between) for family in FAMILIES.values()])
_COMMON = min(family.between for family in FAMILIES.values())


class Discriminant(NamedTuple):
    centre: Numbers
    projection: Numbers
    """To independent directions, in each of which one person's texts have a variance of 1."""
    variances: Numbers
    """Of people, in each direction."""


def fit_discriminant(people: list[Numbers]) -> Discriminant:
    means = np.array([texts.mean(axis=0) for texts in people])
    centre = means.mean(axis=0)
    within = _within(people)
    # Habits that go together in one person's texts are guessed to go together across people too.
    guess = _COMMON**2 * within + np.diag(_BETWEEN**2 - (_COMMON * _WITHIN) ** 2)
    between = ((means - centre).T @ (means - centre) + BETWEEN_WORTH * guess) / (len(people) - 1 + BETWEEN_WORTH)
    whiten = np.linalg.inv(np.linalg.cholesky(within)).T
    variances, axes = np.linalg.eigh(whiten.T @ between @ whiten)
    return Discriminant(centre, whiten @ axes[:, -DIRECTIONS:], variances[-DIRECTIONS:])


def residuals(people: list[Numbers]) -> Numbers:
    """Give each text's deviation from its person's mean."""
    return np.vstack([texts - texts.mean(axis=0) for texts in people])


def _within(people: list[Numbers]) -> Numbers:
    deviations = residuals(people)
    scatter, count = deviations.T @ deviations, len(deviations) - len(people)
    variances = (scatter.diagonal() + WITHIN_WORTH * _WITHIN**2) / (count + WITHIN_WORTH)
    covariance: Numbers = (scatter + INDEPENDENCE_WORTH * np.diag(variances)) / (count + INDEPENDENCE_WORTH)
    return covariance
