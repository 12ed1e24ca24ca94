"""Prints made ready for comparing: a probe alone, and a user's references side by side."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ownhand.inputs.base import Observation
from ownhand.inputs.fingerprint.descriptors import describe
from ownhand.inputs.fingerprint.geometry import bell, extents, squared
from ownhand.inputs.fingerprint.minutiae import Minutiae

_CROWD_REACH = 22.0
_CROWD_FAN = 0.5
"""How near, in pixels and radians, a neighbour must be to make a minutia easier to meet by chance."""
_NEIGHBOUR_DENSITY = 1e-3
_LEAST_DENSITY = 4e-4
"""Minutiae to a square pixel: for each such neighbour, and with none. Higher trusts every meeting less."""
_NOWHERE = 1e5


class Print:
    """One print, with what is known of each minutia's surroundings."""

    def __init__(self, observation: Observation) -> None:
        self.places, self.directions, self.reliability = Minutiae.of(observation)
        offsets = self.places - self.places[:, None]
        self.descriptors = describe(offsets, self.directions)
        askew = squared(self.directions - self.directions[:, None]) / _CROWD_FAN**2
        neighbours = bell(squared(offsets) / _CROWD_REACH**2 + askew).sum(axis=1) - 1
        self.density = _LEAST_DENSITY + _NEIGHBOUR_DENSITY * neighbours


class Gallery:
    """Prints padded to one length, so that a probe is compared with all at once. The first axis is the print."""

    def __init__(self, prints: Sequence[Print]) -> None:
        self.places = _padded([one.places for one in prints], _NOWHERE)
        self.directions = _padded([one.directions for one in prints], 1)
        self.reliability = _padded([one.reliability for one in prints], 0)
        self.density = _padded([one.density for one in prints], 1)
        self.descriptors = _padded([one.descriptors for one in prints], 0).transpose(0, 2, 1).copy()
        self.extents = extents(self.places)
        self.outlines = np.array([extents(one.places).max(axis=1, keepdims=True) for one in prints])


def _padded(arrays: Sequence[NDArray[Any]], filler: float) -> NDArray[Any]:
    stack = np.full((len(arrays), max(map(len, arrays)), *arrays[0].shape[1:]), filler, arrays[0].dtype)
    for row, array in zip(stack, arrays, strict=True):
        row[: len(array)] = array
    return stack
