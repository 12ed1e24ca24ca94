"""Raw features, each in its own unit: put on one scale, then judged by their deviations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from ownhand.inputs.base import Examples, Floats
from ownhand.inputs.variation.deviations import Deviations
from ownhand.inputs.variation.examples import fit_deviations
from ownhand.inputs.variation.habits import find_habits
from ownhand.inputs.variation.population import Population, draw
from ownhand.inputs.vector.geometry import Doubles
from ownhand.inputs.vector.prior import could_be_simulated, feature_prior, guess_differences, mismatch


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
    prior = feature_prior(rows, guess_differences(own) / unit / np.cosh(rows.mean(axis=0)), rng)
    if others:
        habit = _main_habit(own)
        impostors = _scaled(_impostors(own, rng), origin, unit)
        # The user's samples say nothing of a feature that never changes for them. The company's may, if it too has
        # that value at times, as with a sparse feature's zero.
        if not (suspect := could_be_simulated(own, others) and could_be_simulated(habit, others)):
            steady = (np.ptp(own, axis=0) == 0) & ((np.vstack(others) == own[0]).mean(axis=0) > 1 / 10)
            impostors[:, steady] = draw(np.vstack(people), len(impostors), rng)[:, steady]
        checks = [partial(mismatch, _scaled(one, origin, unit), impostors if suspect else None) for one in (own, habit)]
        prior = replace(prior, impostors=impostors, mismatch=lambda company: min(check(company) for check in checks))
    population = Population(people, prior, rng)
    if others and not population.size:  # company that was left out must not set the units either
        return fit_measurements(own, [], rng)

    trust = 1 - population.prior_share  # rarity means nothing among people made up around the user
    deviations, examples = fit_deviations(rows, population, rng, rarity=trust)
    examples = replace(examples, rate_scale=max(trust * examples.rate_scale, 0.01))
    return Measurements(origin, unit, deviations), examples


def _main_habit(own: Doubles) -> Doubles:
    """Company that fits these samples will do, so that the distance between habits isn't taken for noise."""
    return own[max(find_habits(_scaled(own, *_units(own, [])), np.ones(len(own), np.float32)), key=len)]


def _impostors(own: Doubles, rng: np.random.Generator) -> Doubles:
    """Draw the impostors that the user would have alone, in the features' own units. No company has a say in them."""
    origin, unit = _units(own, [])
    impostors = feature_prior(_scaled(own, origin, unit), guess_differences(own) / unit, rng).impostors
    return np.asarray(origin + unit * np.sinh(impostors.clip(-6, 6), dtype=np.float64))


def comparable(own: Doubles, others: Sequence[Doubles]) -> list[Floats]:
    """Put everybody's features on one scale, the user's first."""
    origin, unit = _units(own, others)
    return [_scaled(person, origin, unit) for person in (own, *others)]


def _scaled(rows: Doubles, origin: Floats, unit: Floats) -> Floats:
    return np.arcsinh((rows - origin) / unit).clip(-6, 6).astype(np.float32)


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
    guess = size * (min(np.median(spread[known] / size[known]), 1) if known.any() else 0.1)
    guess = np.where(guess > 0, guess, np.where(spread > 0, spread, 1))
    unit = guess * np.where(spread > 0, spread / guess, 1) ** (1 - 1 / len(rows))
    unit *= 1 + 1 / (len(others) + 1)  # few people spread less than everybody does
    return origin.astype(np.float32), unit.clip(1e-37, 1e37).astype(np.float32)
