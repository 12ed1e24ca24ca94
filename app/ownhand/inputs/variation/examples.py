"""The rows that a network learns from, and those that it is calibrated on."""

from typing import TypeVar

import numpy as np

from ownhand.inputs.base import Examples, Floats
from ownhand.inputs.variation import parameters
from ownhand.inputs.variation.deviations import Deviations
from ownhand.inputs.variation.owner import average, fit_habits, real_share, recency, sample_weights
from ownhand.inputs.variation.population import Population, draw

Model = TypeVar("Model", bound=Deviations)


def fit_deviations(
    encoder: type[Model],
    own: Floats,
    population: Population,
    rng: np.random.Generator,
    rarity: float = 1.0,
    axes: int = parameters.AXES,
) -> tuple[Model, Examples]:
    """Fit the user's encoder, and draw examples through it. `rarity` scales that feature's starting weight."""
    prior, count, trust = population.prior, len(population.between), 1 - population.prior_share
    habits = fit_habits(own, population)
    # People who keep changing are never again just as they were, so their real samples always get drift added.
    real = 0 if prior.fades else real_share(habits)
    counts = [2 * count * len(habit.rows) // len(own) for habit in habits]
    positives = [prior.expand(one.examples(n, real, population, rng)) for one, n in zip(habits, counts, strict=True)]
    negatives = prior.expand(_negatives(population, 2 * count, real, rng))
    # A value isn't judged if the user hardly ever gives it, such as the Enter of someone who clicks instead.
    judged = recency(len(own)) @ ~np.isnan(prior.expand(own)) >= parameters.RARELY_GIVEN
    model = encoder.fit(positives, draw(negatives, count, rng), judged, rng, axes)

    centres = np.array([habit.centre for habit in habits])
    # Impostors were drawn around the user's average. Each habit gets its share of them.
    shifts = centres - average(own, sample_weights(len(own), prior)[:, None], prior.centre)
    if not prior.fades:  # these impostors vary as all of the user's samples do, so half stay where they are
        shifts = np.vstack([shifts, 0 * shifts])
    impostors = prior.impostors + draw(shifts, len(prior.impostors), rng) if len(habits) > 1 else prior.impostors
    strangers = impostors = model.encode(prior.expand(impostors))
    if population.size:
        strangers = model.encode(prior.expand(_strangers(population, centres, 2 * count, rng)))
    return model, Examples(
        positives=model.encode(np.vstack(positives)),
        negatives=model.encode(negatives),
        strangers=strangers,
        people=population.size,
        shortcut=model.plain_matcher(rarity),
        rate_scale=max(trust, parameters.LEAST_RATE) * (1 + 3 * real * trust),
        impostors=impostors if population.size else None,
        impostor_weight=population.impostor_weight,
    )


def _negatives(population: Population, count: int, real: float, rng: np.random.Generator) -> Floats:
    """Draw strangers to learn from. The share `real` are other people's samples as they are."""
    prior, synthetic = population.prior, round(count * (1 - real))
    rows = np.add(*population.strangers(synthetic, parameters.NOVELTY, rng))
    rows += prior.scatter * draw(prior.between, synthetic, rng)
    if prior.stranger_change is not None:
        rows += draw(prior.stranger_change, synthetic, rng)
    return np.vstack([rows, np.add(*population.strangers(count - synthetic, 0, rng))])


def _strangers(population: Population, centres: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Draw strangers to calibrate on."""
    if population.prior.shift:
        means, deviations = population.prior.shift(*population.strangers(count, parameters.NOVELTY, rng))
    else:
        means, deviations = population.strangers(count, parameters.NOVELTY / 2, rng)
        means = population.as_if_typical(means, centres)
    centres = draw(centres, count, rng)
    nearer = population.prior.nearer * population.prior_share**0.5
    return np.asarray(means + nearer * (centres - means) + deviations)
