"""What is assumed of other people's raw features. It rests on the user's own samples, so no company can widen it."""

from collections.abc import Sequence

import numpy as np

from ownhand.inputs.base import Floats
from ownhand.inputs.variation.population import Prior, draw, pool_size
from ownhand.inputs.variation.sample import Sample
from ownhand.inputs.vector import parameters
from ownhand.inputs.vector.geometry import Doubles, evenness, unit


def guess_differences(own: Doubles) -> Doubles:
    """Guess how far people differ in each feature, from the sizes of one person's values."""
    values = np.median(own, axis=0)
    spread = np.median(np.abs(values - np.median(values)))
    if _looks_standardised(own):
        # Their sizes may be the person's, or an offset that a model gives everybody. Even the nearest impostor differs
        # by the geometric mean of what those two readings give.
        nearest = min(spread, parameters.STANDARDISED * (spread * np.median(own.std(axis=0, ddof=1))) ** 0.5)
        return np.full(len(values), nearest / parameters.NEAREST_IMPOSTOR)
    return np.asarray(parameters.BY_SIZE * np.minimum(np.abs(values), spread))


def _looks_standardised(own: Doubles) -> bool:
    """Tell whether enough samples show values of both signs and of one size, which all vary by the same amount."""
    values = np.median(own, axis=0)
    if (len(own) - 1) * len(values) < 48 or min(np.sum(values > 0), np.sum(values < 0)) < len(values) / 5:
        return False
    return evenness(values) > parameters.EVEN and _varies_evenly(own)


def could_be_simulated(own: Doubles, others: Sequence[Doubles]) -> bool:
    """Tell whether some of the user's features vary far more than the rest, and the company's don't do likewise."""
    changes = [np.abs(np.diff(rows, axis=0)).mean(axis=0) for rows in others if len(rows) > 1]
    if not changes or len(own) < 2 or own.shape[1] < 2 or _varies_evenly(own):
        return False
    spreads = np.array([own.std(axis=0), np.median(changes, axis=0)])
    logs = np.log(spreads + np.median(spreads, axis=1, keepdims=True) / 10 + 1e-300)
    mine, theirs = unit(logs - logs.mean(axis=1, keepdims=True))
    return bool(mine @ theirs < 1 / 2)


def _varies_evenly(own: Doubles) -> bool:
    """Tell whether the features' standard deviations are about as even as chance leaves equal ones."""
    return len(own) > 1 and evenness(own.std(axis=0)) > 0.92 - 1 / (4 * (len(own) - 1))


def feature_prior(own: Floats, apart: Doubles, rng: np.random.Generator) -> Prior:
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
    by_size = np.minimum(apart, 100).astype(np.float32) * rng.standard_normal((count, size), np.float32)

    # Far impostors matter too: they show up a network that company has left lopsided about the user.
    distance = parameters.NEAREST_IMPOSTOR ** rng.uniform(-1 / 2, 1, (2 * count, 1))
    steadiness = rng.uniform(parameters.STEADIEST_IMPOSTOR, 1, (2 * count, 1))
    impostors = middle + distance * draw(between, 2 * count, rng) + np.arcsinh(distance * draw(by_size, 2 * count, rng))
    impostors += (steadiness**2 + 1 / len(own)) ** 0.5 * draw(within, 2 * count, rng)  # `middle` is itself an estimate
    if freedom:  # a feature that never changes for the user, such as padding, may be the same for everybody
        impostors[:, np.ptp(own, axis=0) == 0] = own[0, np.ptp(own, axis=0) == 0]
    between += np.arcsinh(parameters.NEAREST_IMPOSTOR * by_size)
    return Prior(
        middle,
        within,
        between,
        impostors.astype(np.float32),
        parameters.NEARER,
        parameters.SCATTER,
        parameters.DRIFT,
        fades=False,
    )


def mismatch(own: Floats, impostors: Floats | None, company: Sample) -> float:
    """Tell how far the user stands out from the company, in where their features lie or in which of them vary most.

    Each is measured against what the company's own most unusual tenth shows. Company that lies much further off than
    the `impostors`, if they are given, is odd too.
    """
    people, remoteness = len(company.counts), 0.0
    if impostors is not None and (varies := np.ptp(own, axis=0) > 0).any():
        seen, expected = (np.median(np.abs(rows - own.mean(axis=0)), axis=0) for rows in (company.means, impostors))
        remoteness = float(np.median(seen[varies] / (expected[varies] + 1e-9))) / parameters.SUSPECT
    centre = company.means.mean(axis=0)
    offsets = ((np.vstack([own.mean(axis=0), company.means]) - centre) ** 2).mean(axis=1)
    found = [offsets]

    latest = own[-int(np.median(company.counts)) :]
    if len(latest) > 1:
        spreads = company.sums(np.abs(company.deviations)) / company.counts[:, None]
        spreads = np.vstack([np.abs(latest - latest.mean(axis=0)).mean(axis=0), spreads]) + 1e-9
        spreads /= spreads.mean(axis=1, keepdims=True)
        found.append(np.log(spreads / spreads[1:].mean(axis=0) + 0.1).var(axis=1))
    ratio = max(values[0] / (np.quantile(values[1:], 0.9) + 1e-9) for values in found)
    return max(remoteness, float(ratio * (people - 1) / (people + 1) / parameters.MOST_MISMATCH))
