"""The encoder for free text, and the examples that a user's network learns from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ownhand.inputs.base import Encoder, Examples, Floats, Observation, Others
from ownhand.inputs.free_text.discriminant import DIRECTIONS, fit_discriminant, residuals
from ownhand.inputs.free_text.habits import HABITS, Numbers
from ownhand.inputs.variation.owner import recency
from ownhand.inputs.variation.population import draw

TAILS = 20
"""Degrees of freedom of the Student's t that measures distances. Fewer forgive a short or odd text more."""
GAIN = 0.3
"""Scales every input. Larger ones are learned from sooner, and let the network fit chance."""
DRIFT = 0.2
"""How far one person changes over time, as a share of how far people differ."""
DOUBT = 8
"""With this many other people, what they show and what is guessed count the same."""
CAUTION = 0.75
"""How far toward the user strangers are moved while few are seen. More is safer, and costs the owner."""
ALONE = 0.8
"""For the first user, strangers are taken to differ by this share of the guess, in case they are all much alike."""
DRAWS = 800


@dataclass(frozen=True, slots=True)
class HabitEncoder(Encoder):
    centre: Floats
    projection: Floats
    """Float16 holds its values exactly."""
    owner: Floats
    """Where the user lies after projection. Everybody's texts lie around zero, as widely as `spread`."""
    spread: Floats

    def encode(self, observations: Sequence[Observation]) -> Floats:
        return self.rows(self.project(_habits(observations)))

    def project(self, habits: Numbers) -> Numbers:
        return (habits - self.centre) @ self.projection

    def rows(self, points: Numbers) -> Floats:
        """Give each direction's miss and its share of the distance from the user, then the distance from the crowd."""
        misses = points - self.owner
        squares = misses**2
        total = squares.sum(axis=1, keepdims=True) + 1e-9
        rarity = _surprise(((points / self.spread) ** 2).sum(axis=1, keepdims=True))
        return GAIN * np.hstack([np.arcsinh(misses), squares * _surprise(total) / total, rarity], dtype=np.float32)

    def state(self) -> dict[str, Any]:
        projection = self.projection.astype(np.float16)
        return {"centre": self.centre, "projection": projection, "owner": self.owner, "spread": self.spread}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        return cls(**{name: values.astype(np.float32) for name, values in state.items()})


def fit_habits(own: Sequence[Observation], others: Others, rng: np.random.Generator) -> tuple[Encoder, Examples]:
    mine, people = _habits(own), [_habits(person) for person in others]
    trust = len(people) / (len(people) + DOUBT)
    centre, projection, variances = fit_discriminant([mine, *people])
    weights = recency(len(mine))
    error = float(weights @ weights)  # The variance of the user's mean, which is drawn toward the crowd by as much.
    owner = (weights @ mine - centre) @ projection * variances / (variances + error)
    scale = (1 + error) ** 0.5
    encoder = HabitEncoder(
        centre.astype(np.float32),
        (projection / scale).astype(np.float16).astype(np.float32),
        (owner / scale).astype(np.float32),
        # Being unlike the crowd says little until there is one.
        (np.sqrt((variances + 1) / max(trust, 0.01)) / scale).astype(np.float32),
    )
    seen = (residuals([mine, *people]) @ projection).astype(np.float32)

    def imagine(around: Floats, width: float, count: int) -> Numbers:
        """Imagine a text each from people scattered by `width` times the differences between real people."""
        texts = rng.standard_normal((count, DIRECTIONS)) * (TAILS / rng.chisquare(TAILS, (count, 1))) ** 0.5
        texts[: int(trust * count)] = draw(seen, int(trust * count), rng)
        points: Numbers = around + texts + width * np.sqrt(variances) * rng.standard_normal(texts.shape) / scale
        return points

    crowd = CAUTION * (1 - trust) * encoder.owner
    taught, held_out = ([encoder.project(texts) for texts in people[half::2]] for half in (0, 1))
    unseen = imagine(crowd, 1 if people else ALONE, int(DRAWS * (1 - trust)))
    return encoder, Examples(
        positives=encoder.rows(imagine(encoder.owner, DRIFT, DRAWS)),
        negatives=encoder.rows(np.vstack([*taught, imagine(crowd, 1, DRAWS)])),
        strangers=encoder.rows(np.vstack([*(crowd + texts for texts in held_out), unseen])),
        people=len(held_out),
        shortcut=np.r_[np.zeros(DIRECTIONS), -np.ones(DIRECTIONS), 1].astype(np.float32),
    )


def _habits(observations: Sequence[Observation]) -> Numbers:
    return np.array([observation[:HABITS] for observation in observations], np.float64)


def _surprise(squared: Numbers) -> Numbers:
    """Give minus the log density of a Student's t, up to a constant."""
    return (TAILS + DIRECTIONS) / 2 * np.log1p(squared / TAILS)
