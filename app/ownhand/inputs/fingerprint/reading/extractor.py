"""Finds an image's minutiae as the spirals in its ridges' phase.

Where a ridge ends or forks there is one ridge more on one side, so the phase changes by a whole turn on a path
around that place. The sign of the turn tells which way the minutia points.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from ownhand.inputs.base import Floats, Observation
from ownhand.inputs.fingerprint.minutiae import observe
from ownhand.inputs.fingerprint.parameters import PERIOD, RELIABILITY
from ownhand.inputs.fingerprint.reading.images import read_image
from ownhand.inputs.fingerprint.reading.ridges import BLOCK, STEP, Ridges, find_ridges

_CORNERS = np.s_[:-1, :-1], np.s_[1:, :-1], np.s_[1:, 1:], np.s_[:-1, 1:]
"""Of each square of four samples, counter-clockwise from the top left."""


def extract_minutiae(content: bytes, dpi: float | None) -> Observation:
    """Keep the minutiae well inside the print. Every ridge ends at its edge, which says nothing of the finger."""
    ridges = find_ridges(read_image(content, dpi))
    x, y, angle = _spirals(ridges)
    at = (y // BLOCK).astype(int), (x // BLOCK).astype(int)
    kept = (ridges.depth[at] >= PERIOD) & ~_is_break(x, y, angle)
    clarity = ridges.clarity[at][kept]
    return observe(x[kept], y[kept], angle[kept], clarity, clarity.clip(RELIABILITY, 1 - RELIABILITY))


def _spirals(ridges: Ridges) -> tuple[Floats, Floats, Floats]:
    """Give x, y and direction of each place in the print around which the phase makes a turn."""
    wave, normal = ridges.wave, ridges.normal
    # Where the normal wraps from pi to 0, the phase runs the other way.
    corners = np.array(
        [np.where(abs(normal[at] - normal[_CORNERS[0]]) > np.pi / 2, wave[at].conj(), wave[at]) for at in _CORNERS]
    )
    turn = np.angle(np.roll(corners, -1, axis=0) * corners.conj()).sum(axis=0)
    row, column = np.nonzero(abs(turn) > np.pi)
    inside = ridges.depth[row * STEP // BLOCK, column * STEP // BLOCK] > 0
    row, column = row[inside], column[inside]

    # The wave is zero at the spiral's centre, so that lies nearest to the weakest corner.
    nearness = 1 / (abs(corners[:, row, column]) + 1e-9)
    _, lower_left, lower_right, upper_right = nearness / nearness.sum(axis=0)
    angle = normal[row, column] - np.sign(turn[row, column]) * np.pi / 2
    return STEP * (column + lower_right + upper_right), STEP * (row + lower_left + lower_right), angle


def _is_break(x: Floats, y: Floats, angle: Floats) -> NDArray[np.bool_]:
    """Mark pairs of nearest minutiae that point opposite ways within one period: a break in a ridge, or a bridge."""
    positions = np.column_stack([x, y])
    first, second = KDTree(positions).query_pairs(PERIOD, output_type="ndarray").T
    is_break = np.zeros(len(x), bool)
    for pair in np.argsort(np.hypot(*(positions[first] - positions[second]).T)):
        one, other = first[pair], second[pair]
        if np.cos(angle[one] - angle[other]) < 0 and not (is_break[one] or is_break[other]):
            is_break[[one, other]] = True
    return is_break
