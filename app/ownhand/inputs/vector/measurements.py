"""Raw features, each in its own unit: put on one scale, then judged by their deviations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ownhand.inputs.base import Examples, Floats
from ownhand.inputs.variation.deviations import Deviations
from ownhand.inputs.variation.examples import fit_deviations
from ownhand.inputs.variation.population import Population, Prior, draw, pool_size
from ownhand.inputs.vector.geometry import Doubles, evenness

# Scaled values grow as a logarithm past one unit and stop here, which tames heavy tails.
_FURTHEST = 6.0
# With one sample and nobody else, a feature's unit is this share of its value.
_LONE_SPREAD = 0.1
# Until people are seen, they are taken to differ by this many times what one person's samples do, some more and
# some less. Nearer makes a first template stricter.
_BETWEEN = 1.4
_UNEVENNESS = 0.3
# They also differ by a share of how much the features differ among themselves: a large one if the values are of
# both signs and evenly sized, as standardised features are, and else a small one.
_APART_CENTRED = 1.0
_APART = 0.15
_EVEN = 0.6
# Imagined people are so unlike real ones, for features of unknown nature, that little may be learned from them alone.
_LEAST_REALISM = 0.01
# Independent noise stands in for deviations not yet seen. It is worth this many rows, and no feature is without it.
# Its size is in units, and is the last number when there is only one sample.
_NOISE_WORTH = 8.0
_LEAST_NOISE = 0.05
_LONE_NOISE = 0.4
# Nothing says that enrolment spanned more than one sitting, so much change is allowed for.
_DRIFT = 0.6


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
    population = Population(people, _prior(rows, people, _apart(own) / unit, rng), rng)
    deviations, examples = fit_deviations(rows, population, rng)
    examples.shortcut[-1] *= 1 - population.doubt  # rarity means nothing among people imagined around the user
    realism = max((1 - population.doubt) ** 2, _LEAST_REALISM)
    return Measurements(origin, unit, deviations), replace(examples, realism=realism)


def _apart(own: Doubles) -> Doubles:
    """Guess how far people differ in each feature, from the sizes of one person's values."""
    values = np.median(own, axis=0)
    spread = np.median(np.abs(values - np.median(values)))
    signs = np.sign(values)
    balanced = min(np.sum(signs > 0), np.sum(signs < 0)) >= max(2, len(values) / 5)
    if balanced and evenness(values) > _EVEN:
        return np.full(len(values), _APART_CENTRED * spread)
    return np.asarray(_APART * np.minimum(np.abs(values), spread))


def _prior(own: Floats, others: Sequence[Floats], apart: Doubles, rng: np.random.Generator) -> Prior:
    """Imagine people out of the deviations seen. Plain noise would be told from any real sample, whoever gave it."""
    count, size = pool_size(own.shape[1]), own.shape[1]
    people = [rows[-32:] for rows in (own, *others[:8]) if len(rows) > 1]
    seen = np.vstack([own[:0], *((rows - rows.mean(axis=0)) * (1 - 1 / len(rows)) ** -0.5 for rows in people)])
    rows = len(seen) - len(people)
    share = rows / (rows + _NOISE_WORTH + size / 8)
    spread = np.sqrt(((seen * seen).sum(axis=0) + _LONE_NOISE**2) / (len(seen) + 1)) + _LEAST_NOISE

    within, between = (1 - share) ** 0.5 * spread * rng.standard_normal((2, count, size), np.float32)
    if people:
        within += share**0.5 * draw(seen, count, rng)
        between += (share / len(seen)) ** 0.5 * rng.standard_normal((count, len(seen)), np.float32) @ seen
    between *= _BETWEEN * np.exp(_UNEVENNESS * rng.standard_normal((count, 1), np.float32))
    between += np.arcsinh(np.minimum(apart, 100) * rng.standard_normal((count, size))).astype(np.float32)
    return Prior(np.zeros(size, np.float32), within, between, _DRIFT)


def _scaled(rows: Doubles, origin: Floats, unit: Floats) -> Floats:
    return np.arcsinh((rows - origin) / unit).clip(-_FURTHEST, _FURTHEST).astype(np.float32)


def _units(own: Doubles, others: Sequence[Doubles]) -> tuple[Floats, Floats]:
    """Give each feature's middle and spread, from quantiles, which a few junk users don't move."""
    rows = np.vstack([own[-32:], *(rows[-8:] for rows in others)])
    origin = np.median(rows, axis=0)
    usual, rare = np.quantile(np.abs(rows - origin), [0.75, 0.98], axis=0)
    spread: Doubles = np.where(usual > 0, usual, rare)  # a feature that is mostly zero spreads only rarely

    # Few rows show a spread poorly, so a guess from the feature's size counts as one more row.
    size = np.abs(origin)
    known = (spread > 0) & (size > 0)
    guess = size * (min(np.median(spread[known] / size[known]), 1) if known.any() else _LONE_SPREAD)
    guess = np.where(guess > 0, guess, np.where(spread > 0, spread, 1))
    unit = guess * np.where(spread > 0, spread / guess, 1) ** (1 - 1 / len(rows))
    unit *= 1 + 1 / (len(others) + 1)  # few people spread less than everybody does
    return origin.astype(np.float32), unit.clip(1e-37, 1e37).astype(np.float32)
