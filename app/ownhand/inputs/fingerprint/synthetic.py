"""Prints made from other prints: another press of the same finger, and a finger that nobody has."""

import numpy as np

from ownhand.inputs.base import Observation
from ownhand.inputs.fingerprint.geometry import squared
from ownhand.inputs.fingerprint.minutiae import FEWEST, Minutiae, Points

# A careless press, so that the network learns to accept one. Each is a spread or a range; lengths are pixels.
_JITTER = 2.5
_WOBBLE = 0.1
_SHEAR = 0.03
_CURVE = 2e-4
_FALSE_SHARE = (0.05, 0.4)
_FALSE_OFFSET = 25.0
_SHOWN_SHARE = (0.5, 1.0)
_OFF_CENTRE = 80.0
_FLAT_PRESS = 50
"""Minutiae. A press shows no more than this, even of a finger that was enrolled rolled."""


def press_again(observation: Observation, rng: np.random.Generator) -> Observation:
    """Imitate a second press: partial and stretched, with minutiae misplaced, and some swapped for false ones."""
    places, directions, reliability = Minutiae.of(observation)
    count = len(places)
    is_false = rng.random(count) < rng.uniform(*_FALSE_SHARE)
    places = places + _noise(rng, count) * np.where(is_false, _FALSE_OFFSET, _JITTER)
    places += _SHEAR * _noise(rng, 1) * places.conj() + _CURVE * _noise(rng, 1) * squared(places)
    directions = directions * np.exp(1j * rng.normal(0, _WOBBLE, count))
    nearest = np.abs(places - _OFF_CENTRE * _noise(rng, 1)).argsort()
    shown = nearest[: max(FEWEST, round(min(count, _FLAT_PRESS) * rng.uniform(*_SHOWN_SHARE)))]
    return Minutiae(places, directions, reliability).take(shown).observation()


def mirrored(observation: Observation) -> Observation:
    """Give a print that is like a real one in every statistic, and that no rotation turns into its source."""
    places, directions, reliability = Minutiae.of(observation)
    return Minutiae(places.conj(), directions.conj(), reliability).observation()


def _noise(rng: np.random.Generator, count: int) -> Points:
    return rng.standard_normal(2 * count, np.float32).view(np.complex64)
