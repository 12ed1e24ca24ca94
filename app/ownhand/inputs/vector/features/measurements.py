"""Raw features, each in its own unit: put on one scale, then judged by their deviations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ownhand.inputs.base import Examples, Floats
from ownhand.inputs.variation.deviations import Deviations
from ownhand.inputs.variation.examples import fit_deviations
from ownhand.inputs.variation.population import Population, draw
from ownhand.inputs.variation.sample import Sample
from ownhand.inputs.vector import parameters
from ownhand.inputs.vector.features.company import aligned, drawn_in, mismatch, plausible_share
from ownhand.inputs.vector.features.prior import feature_prior, guess_differences
from ownhand.inputs.vector.features.ranks import MOST_FEATURES, RankScore
from ownhand.inputs.vector.geometry import Doubles


@dataclass(frozen=True, slots=True)
class Measurements:
    origin: Floats
    unit: Floats
    deviations: Deviations
    ranks: RankScore | None

    def encode(self, rows: Doubles) -> Floats:
        encoded = self.deviations.encode(_scaled(rows, self.origin, self.unit))
        return self.ranks.appended_to(encoded) if self.ranks else encoded

    def state(self) -> dict[str, Any]:
        ranks = self.ranks._asdict() if self.ranks else {}
        return {"origin": self.origin, "unit": self.unit} | ranks | self.deviations.state()

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        ranks = RankScore(state["knots"], state["weights"]) if "knots" in state else None
        return cls(state["origin"], state["unit"], Deviations.restore(state), ranks)


def fit_measurements(
    own: Doubles, others: Sequence[Doubles], rng: np.random.Generator
) -> tuple[Measurements, Examples]:
    return _fit(own, others, guess_differences(own, others), rng)


def _fit(
    own: Doubles, others: Sequence[Doubles], guess: Doubles, rng: np.random.Generator
) -> tuple[Measurements, Examples]:
    origin, unit = _units(own, others)
    rows, *people = (_scaled(person, origin, unit) for person in (own, *others))
    differences = guess / unit / np.cosh(rows.mean(axis=0))
    prior = feature_prior(rows, differences, rng)
    if others:
        impostors = _scaled(_impostors(own, guess, rng), origin, unit)
        # The user's samples say nothing of a feature that never changes for them. The company's may, if it too has
        # that value at times, as with a sparse feature's zero.
        constant = (np.ptp(own, axis=0) == 0) & ((np.vstack(others) == own[0]).mean(axis=0) > parameters.RARELY)
        impostors[:, constant] = draw(np.vstack(people), len(impostors), rng)[:, constant]
        company = Sample(people, prior.centre)
        kept = plausible_share(company, parameters.NEAREST_IMPOSTOR * differences)
        if kept < parameters.IMPLAUSIBLE and len(others) < parameters.FEWEST_IMPLAUSIBLE:
            return _fit(own, [], guess, rng)
        weight = parameters.IMPLAUSIBLE_WEIGHT if kept < parameters.IMPLAUSIBLE else 0
        prior = replace(prior, impostors=impostors, impostor_weight=weight, mismatch=lambda _: mismatch(rows, company))
        people = drawn_in(rows, aligned(rows, people), kept)
    population = Population(people, prior, rng)
    if others and not population.size:  # company that was left out must not set the units either
        return _fit(own, [], guess, rng)

    trust = 1 - population.prior_share  # rarity means nothing among people made up around the user
    deviations, examples = fit_deviations(Deviations, rows, population, rng, rarity=trust)
    examples = replace(examples, rate_scale=max(trust * examples.rate_scale, 0.01))
    if not others or len(own) < parameters.RANKED_FROM or own.shape[1] > MOST_FEATURES:
        return Measurements(origin, unit, deviations, None), examples
    ranks = RankScore.fit(deviations.encode(rows), deviations.encode(np.vstack(people)), own.shape[1])
    return Measurements(origin, unit, deviations, ranks), ranks.added_to(examples)


def _impostors(own: Doubles, guess: Doubles, rng: np.random.Generator) -> Doubles:
    """Draw impostors from the user's samples alone, in the features' own units."""
    origin, unit = _units(own, [])
    impostors = feature_prior(_scaled(own, origin, unit), guess / unit, rng).impostors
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
