"""Prints made ready for comparing: a probe alone, and a user's references side by side."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ownhand.inputs.base import Floats, Observation
from ownhand.inputs.fingerprint.comparing.geometry import bell, circle, extents, squared
from ownhand.inputs.fingerprint.minutiae import Minutiae, Points
from ownhand.inputs.fingerprint.parameters import DIRECTION_ERROR, NEIGHBOURHOOD

_CELL = NEIGHBOURHOOD / 3
_CELLS = np.concatenate([ring * _CELL * circle(6 * ring) for ring in (1, 2, 3)])
"""Centres of three rings of cells around a minutia, packed like a honeycomb."""
_TO_EXPONENT = np.array([_CELLS.real, _CELLS.imag, np.full(len(_CELLS), -0.5), -squared(_CELLS) / 2], np.float32)
"""Takes (x, y, x² + y², 1) to -|place - centre|² / 2 for every cell, in one product."""
_NOWHERE = 1e5
"""Where padding lies: too far away to pair with anything."""


class Print:
    """One print, with what is known of each minutia's surroundings."""

    def __init__(self, observation: Observation) -> None:
        self.positions, self.directions, self.reliability = Minutiae.of(observation)
        offsets = self.positions - self.positions[:, None]
        self.descriptors = _descriptors(offsets, self.directions)
        apart = squared(offsets) / (NEIGHBOURHOOD / 2) ** 2
        askew = squared(self.directions - self.directions[:, None]) / (2 * DIRECTION_ERROR) ** 2
        self.density = bell(apart + askew).sum(axis=1) / NEIGHBOURHOOD**2
        """Around each minutia, how many that point the same way there are to a square pixel."""


class Gallery:
    """Prints padded to one length, so that a probe is compared with all at once. The first axis is the print."""

    def __init__(self, prints: Sequence[Print]) -> None:
        self.positions = _padded([one.positions for one in prints], _NOWHERE)
        self.directions = _padded([one.directions for one in prints], 1)
        self.reliability = _padded([one.reliability for one in prints], 0)
        self.density = _padded([one.density for one in prints], 1)
        self.descriptors = _padded([one.descriptors for one in prints], 0).transpose(0, 2, 1).copy()
        self.extents = extents(self.positions)
        self.outlines = np.array([extents(one.positions).max(axis=1, keepdims=True) for one in prints])


def _descriptors(offsets: Points, directions: Points) -> Floats:
    """Give each minutia a unit row that no shift or rotation changes: which way its neighbours point, cell by cell.

    `offsets[i, j]` leads from minutia i to minutia j. A cell holds the sums of exp(ia) and exp(2ia) over the
    neighbours' relative directions a, weighted by a Gaussian around its centre.
    """
    count = len(offsets)
    back = directions.conj()[:, None]
    offsets, turns = offsets * back, directions * back

    terms = np.ones((count, count, 4), np.float32)
    terms[..., 0], terms[..., 1], terms[..., 2] = offsets.real, offsets.imag, squared(offsets)
    nearness = bell(terms.reshape(-1, 4) @ (_TO_EXPONENT * (-2 / (_CELL / 2) ** 2)))
    nearness[:: count + 1] = 0

    doubled = turns * turns
    harmonics = np.stack([turns.real, turns.imag, doubled.real, doubled.imag], axis=1)
    rows: Floats = (harmonics @ nearness.reshape(count, count, -1)).reshape(count, -1)
    rows -= rows.mean(axis=0)  # What all of a print's minutiae share tells none of them apart.
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows) + 1e-3)[:, None]
    return rows


def _padded(arrays: Sequence[NDArray[Any]], filler: float) -> NDArray[Any]:
    stack = np.full((len(arrays), max(map(len, arrays)), *arrays[0].shape[1:]), filler, arrays[0].dtype)
    for row, array in zip(stack, arrays, strict=True):
        row[: len(array)] = array
    return stack
