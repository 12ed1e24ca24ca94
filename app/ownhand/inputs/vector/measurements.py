"""Raw features, each in its own unit: put on one scale, then judged by their deviations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ownhand.inputs.base import Examples, Floats
from ownhand.inputs.variation.deviations import Deviations
from ownhand.inputs.variation.examples import fit_deviations
from ownhand.inputs.variation.population import Population
from ownhand.inputs.vector.geometry import Doubles
from ownhand.inputs.vector.prior import feature_prior, guess_differences

# Scaled values grow as a logarithm past one unit and stop here, which tames heavy tails.
_FURTHEST = 6.0
# With one sample and nobody else, a feature's unit is this share of its value.
_LONE_SPREAD = 0.1
# Imagined people are so unlike real ones, for features of unknown nature, that little may be learned from them alone.
_LEAST_REALISM = 0.01


@dataclass(frozen=True, slots=True)
class Measurements:
    origin: Floats
    unit: Floats
    deviations: Deviations

    def encode(self, rows: Doubles) -> Floats:
        return self.deviations.encode(_scaled(rows, self.origin, self.unit))

    def state(self) -> dict[str, Any]:
        return {"origin": self.origin, "unit": self.unit} | self.deviations.state()

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        return cls(state["origin"], state["unit"], Deviations.restore(state))


def fit_measurements(
    own: Doubles, others: Sequence[Doubles], rng: np.random.Generator
) -> tuple[Measurements, Examples]:
    origin, unit = _units(own, others)
    rows, *people = (_scaled(person, origin, unit) for person in (own, *others))
    population = Population(people, feature_prior(rows, people, guess_differences(own) / unit, rng), rng)
    deviations, examples = fit_deviations(rows, population, rng)
    examples.shortcut[-1] *= 1 - population.doubt  # rarity means nothing among people imagined around the user
    realism = max((1 - population.doubt) ** 2, _LEAST_REALISM)
    return Measurements(origin, unit, deviations), replace(examples, realism=realism)


def _scaled(rows: Doubles, origin: Floats, unit: Floats) -> Floats:
    return np.arcsinh((rows - origin) / unit).clip(-_FURTHEST, _FURTHEST).astype(np.float32)


def _units(own: Doubles, others: Sequence[Doubles]) -> tuple[Floats, Floats]:
    """Give each feature's middle and spread, from quantiles, which a few junk users don't move."""
    rows = np.vstack([own[-32:], *(rows[-8:] for rows in others)])
    origin = np.median(rows, axis=0)
    quantiles: Doubles = np.quantile(np.abs(rows - origin), [0.75, 0.98], axis=0)
    usual, rare = quantiles[0], quantiles[1]
    spread = np.where(usual > 0, usual, rare)  # a feature that is mostly zero spreads only rarely

    # Few rows show a spread poorly, so a guess from the feature's size counts as one more row.
    size = np.abs(origin)
    known = (spread > 0) & (size > 0)
    guess = size * (min(np.median(spread[known] / size[known]), 1) if known.any() else _LONE_SPREAD)
    guess = np.where(guess > 0, guess, np.where(spread > 0, spread, 1))
    unit = guess * np.where(spread > 0, spread / guess, 1) ** (1 - 1 / len(rows))
    unit *= 1 + 1 / (len(others) + 1)  # few people spread less than everybody does
    return origin.astype(np.float32), unit.clip(1e-37, 1e37).astype(np.float32)
