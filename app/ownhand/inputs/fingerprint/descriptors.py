"""Describe each minutia by its neighbours, in a way that no shift or rotation changes."""

import numpy as np

from ownhand.inputs.base import Floats
from ownhand.inputs.fingerprint.minutiae import Points

_RINGS = ((16, 6, 8), (35, 11, 10), (60, 15, 13))
"""Radius, number of cells and blur of each ring of cells, in pixels. Skin stretches, so far cells are blurred more."""
_TURN_WEIGHTS = (0.5, 1.0, 0.6)
"""How much a neighbour's mere presence counts, then its direction, then the finer detail of its direction."""


def _cells() -> Floats:
    """Give the matrix that takes (x, y, squared distance, 1) to the log of a Gaussian around each cell."""
    columns = []
    for radius, count, blur in _RINGS:
        for centre in radius * np.exp(2j * np.pi * np.arange(count) / count):
            columns.append(np.array([centre.real, centre.imag, -0.5, -0.5 * radius**2]) / blur**2)
    return np.array(columns, np.float32).T.copy()


_CELLS = _cells()


def describe(offsets: Points, directions: Points) -> Floats:
    """Give a unit row for each minutia: which way its neighbours point, cell by cell around it.

    `offsets[i, j]` leads from minutia i to minutia j.
    """
    count = len(offsets)
    back = directions.conj()[:, None]
    offsets, turns = offsets * back, directions * back

    terms = np.ones((count, count, 4), np.float32)
    terms[..., 0], terms[..., 1], terms[..., 2] = offsets.real, offsets.imag, np.abs(offsets) ** 2
    # Far below this the exponential gives denormal numbers, which are slow.
    nearness = np.exp(np.maximum(terms.reshape(-1, 4) @ _CELLS, -20))
    nearness[:: count + 1] = 0

    presence, coarse, fine = _TURN_WEIGHTS
    doubled = fine * turns * turns
    waves = np.empty((count, 5, count), np.float32)
    waves[:, 0], waves[:, 1], waves[:, 2] = presence, coarse * turns.real, coarse * turns.imag
    waves[:, 3], waves[:, 4] = doubled.real, doubled.imag
    rows: Floats = (waves @ nearness.reshape(count, count, -1)).reshape(count, -1)
    rows -= rows.mean(axis=0)  # What all of a print's minutiae share tells none of them apart.
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows) + 1e-3)[:, None]
    return rows
