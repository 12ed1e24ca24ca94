"""The rows that a network learns from, and those that it is calibrated on."""

import numpy as np

from ownhand.inputs.base import Examples, Floats
from ownhand.inputs.variation.deviations import Deviations
from ownhand.inputs.variation.owner import imagine_owner, recency
from ownhand.inputs.variation.population import Population, draw

# How much of an imagined person is new. To learn from, more fills the gaps between real people.
# To calibrate on, more would flatter the network, which rejects what no person would do with ease.
_NOVELTY = 0.5
_CALIBRATION_NOVELTY = 0.25
# Negatives are scattered by this share of the prior's differences between people, as not all are like those seen.
_SCATTER = 0.4
# Negatives that shut out guessing, a few of each: noise this many times as wide as the user's, and samples that
# stray from the population's average by at most this share of what real ones do.
_GUESSES = 0.11
_WILD = 4.2
_BLAND = 0.4
# How like real strangers those from the prior alone are. More lets a first network learn the prior's mistakes.
_PRIOR_REALISM = 0.25
# The next real stranger may be nearer than those imagined, so each comes a share of the way to the user: always
# the first, and more of the second where the network has learned a few people by heart. While few are seen, the user
# is also taken to be typical of them, by up to the third. More of any is safer, and costs the owner.
_NEARER = 0.07
_BY_HEART = 0.55
_TYPICAL = 0.27
# A value isn't judged if under this share of the user's recent samples have it, such as the Enter of one who clicks.
_RARELY = 0.2


def fit_deviations(own: Floats, population: Population, rng: np.random.Generator) -> tuple[Deviations, Examples]:
    count = len(population.between)
    centre, positives = imagine_owner(own, population, count, rng)
    negatives = _negatives(population, 2 * count, rng)
    judged = recency(len(own)) @ ~np.isnan(own) >= _RARELY
    model = Deviations.fit(centre, positives, negatives, judged, population.prior.grace, rng)
    guesses = _guesses(centre, positives, population, int(_GUESSES * count), rng)
    return model, Examples(
        positives=model.encode(positives),
        negatives=model.encode(np.vstack([negatives, *guesses])),
        strangers=model.encode(_near_strangers(centre, population, 2 * count, rng)),
        people=population.size,
        shortcut=model.plain_matcher(),
        realism=max(1 - population.doubt, _PRIOR_REALISM),
    )


def _negatives(population: Population, count: int, rng: np.random.Generator) -> Floats:
    means, deviations = population.strangers(count, _NOVELTY, rng)
    rows = means + deviations + _SCATTER * draw(population.prior.between, count, rng)
    if population.prior.stranger_change is not None:
        rows += draw(population.prior.stranger_change, count, rng)
    return rows


def _guesses(
    centre: Floats, positives: Floats, population: Population, count: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    noise = np.abs(positives - centre).mean(axis=0) * rng.standard_normal((count, len(centre)), np.float32)
    means, deviations = population.strangers(count, _NOVELTY, rng)
    strays = (means + deviations - population.centre) * rng.random((count, 1), np.float32)
    return centre + _WILD * noise, population.centre + _BLAND * strays


def _near_strangers(centre: Floats, population: Population, count: int, rng: np.random.Generator) -> Floats:
    """Mostly the prior's peers for the first users, and hardly any once a dozen people are seen."""
    peers = population.prior.peers(round(count * population.doubt**2))
    means, deviations = population.strangers(count - len(peers), _CALIBRATION_NOVELTY, rng)
    means += _TYPICAL * population.doubt * (centre - population.centre)
    nearer = _NEARER + _BY_HEART * population.prior.caution * population.doubt * (1 - population.doubt)
    return np.vstack([means + nearer * (centre - means) + deviations, peers])
