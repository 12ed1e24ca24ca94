"""What is assumed of other people's raw features. It rests on the user's own samples, and no company can widen it."""

from collections.abc import Sequence

import numpy as np

from ownhand.inputs.base import Floats
from ownhand.inputs.variation.population import Prior, draw, pool_size
from ownhand.inputs.vector import parameters
from ownhand.inputs.vector.geometry import Doubles, evenness

_FEWEST_VALUES = 48  # fewer can't show whether features vary evenly


def guess_differences(own: Doubles, others: Sequence[Doubles]) -> Doubles:
    """Guess how far people differ in each feature, from the sizes of one person's values. Others can only lessen it."""
    values = np.median(own, axis=0)
    spread = np.median(np.abs(values - np.median(values)))
    if _looks_standardised(own):
        # Their sizes may be the person's, or an offset that a model gives everybody, so they count only in part.
        # Anybody else who lies nearer than zero does shows that it is an offset.
        personal = min([spread, *(np.median(np.abs(values - rows.mean(axis=0))) for rows in others)])
        least, most = np.multiply(parameters.STANDARDISED, np.median(own.std(axis=0, ddof=1)))
        nearest = min(spread, np.clip(parameters.PERSONAL * personal, least, most))
        return np.full(len(values), nearest / parameters.NEAREST_IMPOSTOR)
    return np.asarray(parameters.BY_SIZE * np.minimum(np.abs(values), spread))


def _looks_standardised(own: Doubles) -> bool:
    """Tell whether enough samples show values of both signs and of one size, which all vary by the same amount."""
    values, freedom = np.median(own, axis=0), len(own) - 1
    if freedom * len(values) < _FEWEST_VALUES or min(np.sum(values > 0), np.sum(values < 0)) < len(values) / 5:
        return False
    by_chance = 1 / (4 * freedom)  # how uneven the estimates of equal standard deviations are
    return evenness(values) > parameters.EVEN and evenness(own.std(axis=0)) > parameters.EVEN_SPREADS - by_chance


def feature_prior(own: Floats, differences: Doubles, rng: np.random.Generator) -> Prior:
    """Make people out of the user's deviations. Plain noise would be told from any real sample, whoever gave it."""
    count, size = pool_size(own.shape[1]), own.shape[1]
    middle, freedom = own.mean(axis=0), len(own) - 1
    seen = (own[-64:] - middle) * (len(own) / max(freedom, 1)) ** 0.5
    variances = (seen * seen).mean(axis=0)
    typical = np.median(variances[variances > 0]) if variances.any() else 0.1
    spread = np.sqrt((freedom * variances + typical) / len(own)) + 1e-6

    real = freedom / (freedom + 8 + size / 8)  # the share of the variance that real deviations supply
    within, between = (1 - real) ** 0.5 * spread * rng.standard_normal((2, count, size), np.float32)
    within += real**0.5 * draw(seen, count, rng)
    between += (real / len(seen)) ** 0.5 * rng.standard_normal((count, len(seen)), np.float32) @ seen
    between *= parameters.BETWEEN
    by_size = np.minimum(differences, 100).astype(np.float32) * rng.standard_normal((count, size), np.float32)

    # Far impostors matter too: they show up a network that company has left lopsided about the user.
    distance = parameters.NEAREST_IMPOSTOR ** rng.uniform(-1 / 2, 1, (2 * count, 1))
    steadiness = rng.uniform(parameters.STEADIEST_IMPOSTOR, 1, (2 * count, 1))
    impostors = middle + distance * draw(between, 2 * count, rng) + np.arcsinh(distance * draw(by_size, 2 * count, rng))
    impostors += (steadiness**2 + 1 / len(own)) ** 0.5 * draw(within, 2 * count, rng)  # `middle` is itself an estimate
    if freedom:
        # With heavy tails most samples lie far nearer to the middle than the variance suggests, and so do strangers'.
        sizes = np.abs(seen / spread).mean(axis=1, keepdims=True) + 1e-9
        power = parameters.SMALL_DEVIATIONS * real * (1 - size**-0.5)  # with few features, sizes vary by chance
        shrinkage = np.minimum(sizes / np.median(sizes), 1) ** power
        impostors = middle + (impostors - middle) * draw(shrinkage, 2 * count, rng)
        # A feature that never changes for the user, such as padding, may be the same for everybody.
        impostors[:, np.ptp(own, axis=0) == 0] = own[0, np.ptp(own, axis=0) == 0]
    between += np.arcsinh(parameters.NEAREST_IMPOSTOR / 2 * by_size)  # the owner drifts by a share of this
    return Prior(
        middle,
        within,
        between,
        impostors.astype(np.float32),
        nearer=parameters.NEARER,
        scatter=parameters.SCATTER,
        drift=parameters.DRIFT,
        fades=False,
    )
