"""Prints made from other prints: another press of the same finger, and fingers that nobody has."""

import numpy as np

from ownhand.inputs.base import Observation
from ownhand.inputs.fingerprint.geometry import bell, squared
from ownhand.inputs.fingerprint.minutiae import FEWEST, Minutiae, Points

_FLOW_REACH = 25.0
"""Pixels over which the ridge flow is read from the minutiae's directions."""
_SCATTER = 22.0
"""Pixels by which a look-alike's minutiae stray. Less leaves it too like its source to be called a stranger."""


def press_again(observation: Observation, rng: np.random.Generator) -> Observation:
    """Imitate a careless second press: partial, stretched, with minutiae lost, misplaced and invented."""
    seen = Minutiae.of(observation)
    count = len(seen.places)
    is_invented = rng.random(count) < rng.uniform(0.1, 0.4)
    invented = _scattered(seen, rng)
    places = np.where(is_invented, invented.places, seen.places + _noise(rng, count, 2.5))
    directions = np.where(is_invented, invented.directions, seen.directions * np.exp(1j * rng.normal(0, 0.1, count)))
    places += _noise(rng, 1, 0.03) * places.conj() + _noise(rng, 1, 2e-4) * squared(places)
    from_centre = np.abs(places - _noise(rng, 1, 80))
    kept = from_centre.argsort()[: max(FEWEST, int(count * rng.uniform(0.5, 1)))]
    return Minutiae(places, directions, seen.reliability).take(kept).observation()


def look_alike(observation: Observation, rng: np.random.Generator) -> Observation:
    """Invent a finger with the ridge flow of this one, or of its mirror image, and minutiae of its own."""
    places, directions, reliability = _scattered(Minutiae.of(observation), rng)
    if rng.random() < 0.5:
        places, directions = places.conj(), directions.conj()
    return Minutiae(places, directions, reliability).observation()


def _scattered(seen: Minutiae, rng: np.random.Generator) -> Minutiae:
    """Move each minutia a few ridges away, and turn it to follow the ridges there."""
    count = len(seen.places)
    places = seen.places + _SCATTER * rng.uniform(0.7, 2, count) * np.exp(2j * np.pi * rng.random(count))
    nearness = bell(squared(places[:, None] - seen.places) / _FLOW_REACH**2)
    flow = np.exp(0.5j * np.angle(nearness @ seen.directions**2))
    sense = np.where((flow * seen.directions[rng.permutation(count)].conj()).real < 0, -1, 1)
    return Minutiae(places, flow * sense, seen.reliability)


def _noise(rng: np.random.Generator, count: int, spread: float) -> Points:
    return rng.normal(0, spread, 2 * count).astype(np.float32).view(np.complex64)
