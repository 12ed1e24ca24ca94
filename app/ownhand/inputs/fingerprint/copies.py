"""Recognise a capture that has been sent before."""

import numpy as np
from numpy.typing import NDArray

from ownhand.inputs.base import Observation
from ownhand.inputs.fingerprint.minutiae import Minutiae
from ownhand.inputs.fingerprint.parameters import SAME_CAPTURE

_WAVE_NUMBERS = (2 * np.pi / np.array([31, 34, 38, 43, 50, 60, 75, 100])).astype(np.float32)
"""Radians a pixel. They are part of the stored traces' format, so they can't change."""
SKETCH_TYPE = np.dtype((np.int8, 8 * len(_WAVE_NUMBERS)))


def sketch(observation: Observation) -> NDArray[np.int8]:
    """Sum waves over all pairs of minutiae: 64 bytes that no reordering, shift or rotation changes."""
    positions, directions, _ = Minutiae.of(observation)
    first, second = np.triu_indices(len(positions), 1)
    steps = positions[second] - positions[first]
    back = np.exp(-1j * np.angle(steps))
    one, other = directions[first] * back, -directions[second] * back
    # Each term stays the same when the two minutiae swap.
    bearings = np.array([one + other, one * other, one**2 + other**2, one**2 * other + other**2 * one]).imag
    phases = np.abs(steps)[:, None] * _WAVE_NUMBERS
    sums = (bearings @ np.hstack([np.cos(phases), np.sin(phases)])).ravel()
    return np.asarray(np.round(sums * (127 / (np.abs(sums).max() + 1e-9))), np.int8)


def is_same_capture(trace: NDArray[np.int8], earlier: NDArray[np.int8]) -> bool:
    new, old = trace.astype(np.float32), earlier.astype(np.float32)
    return bool((old @ new > SAME_CAPTURE * np.linalg.norm(old, axis=1) * np.linalg.norm(new)).any())
