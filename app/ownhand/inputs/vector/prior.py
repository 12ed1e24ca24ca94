"""What is assumed of other people's raw features before any are seen."""

from collections.abc import Sequence

import numpy as np

from ownhand.inputs.base import Floats
from ownhand.inputs.variation.population import Prior, draw, pool_size
from ownhand.inputs.vector.geometry import Doubles, evenness

# People are taken to differ by this many times what one person's samples do, some more and some less.
# Nearer makes a first template stricter.
_BETWEEN = 1.4
_UNEVENNESS = 0.3
# They also differ by a share of how much the features differ among themselves: a large one if the values are of
# both signs and evenly sized, as standardised features are, and else a small one.
_APART_CENTRED = 1.0
_APART = 0.15
_EVEN = 0.6
# Independent noise stands in for deviations not yet seen, and is worth this many rows of them.
_NOISE_WORTH = 8.0
# Its size in units: the least that any feature has, and what it has while each person has given one sample.
_LEAST_NOISE = 0.05
_LONE_NOISE = 0.4
# Nothing says that enrolment spanned more than one sitting, so much change is allowed for.
_DRIFT = 0.6
# This prior knows nothing of what the features mean, so a few people leave more unseen than a few typists do.
_CAUTION = 2.8
# Some people are near in every feature at once. So the strangers that a first threshold is set on keep only a share
# of the first of those differences, between these two. Less is safer, and costs the owner.
_PEER_DISTANCE = 0.3, 0.9
# They lie this share of the way from everybody's middle to the user. More is safer, and costs an unusual user.
_PEER_SHARE = 0.5
# Their samples vary by at least this share of what is seen, since a steady stranger passes for an erratic user.
_STEADIEST = 0.78


def guess_differences(own: Doubles) -> Doubles:
    """Guess how far people differ in each feature, from the sizes of one person's values."""
    values = np.median(own, axis=0)
    spread = np.median(np.abs(values - np.median(values)))
    signs = np.sign(values)
    balanced = min(np.sum(signs > 0), np.sum(signs < 0)) >= max(2, len(values) / 5)
    if balanced and evenness(values) > _EVEN:
        return np.full(len(values), _APART_CENTRED * spread)
    return np.asarray(_APART * np.minimum(np.abs(values), spread))


def feature_prior(own: Floats, others: Sequence[Floats], apart: Doubles, rng: np.random.Generator) -> Prior:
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
    by_size = np.arcsinh(np.minimum(apart, 100) * rng.standard_normal((count, size))).astype(np.float32)

    def peers(count: int) -> Floats:
        distance = rng.uniform(*_PEER_DISTANCE, (count, 1))
        means = _PEER_SHARE * own[-32:].mean(axis=0) + distance * draw(between, count, rng)
        deviations = rng.uniform(_STEADIEST, 1, (count, 1)) * draw(within, count, rng)
        return np.asarray(means + draw(by_size, count, rng) + deviations, np.float32)

    return Prior(np.zeros(size, np.float32), within, between + by_size, peers, _DRIFT, _CAUTION)
