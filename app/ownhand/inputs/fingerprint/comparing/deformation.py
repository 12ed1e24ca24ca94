"""Skin stretches, so an aligned probe is bent smoothly onto each reference."""

from typing import NamedTuple

import numpy as np

from ownhand.inputs.base import Floats
from ownhand.inputs.fingerprint.comparing.alignment import Alignment
from ownhand.inputs.fingerprint.comparing.geometry import bell, circle, squared
from ownhand.inputs.fingerprint.comparing.prints import Gallery, Print
from ownhand.inputs.fingerprint.minutiae import Points
from ownhand.inputs.fingerprint.parameters import NEIGHBOURHOOD, POSITION_ERROR, STRAIN

_GRID = 1.5 * NEIGHBOURHOOD
_CENTRES = np.r_[0, _GRID * circle(6)].astype(np.complex64)
"""Of the Gaussian bumps by which the skin bends locally."""
_PRIOR = np.eye(3 + len(_CENTRES), dtype=np.float32)


class Placement(NamedTuple):
    """Where the probe's minutiae are expected. The first axis is the reference."""

    positions: Points
    directions: Points
    variance: Floats
    """Of each place, in square pixels. It is large far from any paired minutia."""


class Deformation:
    """Bayesian linear regression of the probe's displacement on a shift, an even stretch and seven bumps."""

    def __init__(self, probe: Print, gallery: Gallery, alignment: Alignment) -> None:
        self._targets, self._rigid = gallery.positions[..., None], alignment
        self._modes, ahead = _modes(np.array([probe.positions, probe.positions + probe.directions]))
        self._slopes = ahead - self._modes

    def fit(self, pairs: Floats) -> Placement:
        """Place each minutia by all pairs but its own, so that a chance pair can't bend the probe to fit itself."""
        modes, rigid = self._modes, self._rigid
        weights = pairs.sum(axis=2) / POSITION_ERROR**2
        pulls = (pairs @ self._targets)[..., 0] / POSITION_ERROR**2 - weights * rigid.positions
        covariance = np.linalg.inv((modes.T * weights[:, None]) @ modes + _PRIOR)
        amounts = (covariance @ (pulls @ modes)[..., None])[..., 0]
        variance = np.einsum("rim,im->ri", modes @ covariance, modes)
        from_others = np.maximum(1 - weights * variance, 1e-3)
        directions = rigid.directions + amounts @ self._slopes.T
        return Placement(
            positions=rigid.positions + (amounts @ modes.T - variance * pulls) / from_others,
            directions=directions / (np.abs(directions) + 1e-9),
            variance=variance / from_others + POSITION_ERROR**2,
        )


def _modes(positions: Points) -> Floats:
    """Give each basis function at each place, scaled so that its coefficient has a standard normal prior."""
    modes = np.empty((*positions.shape, len(_PRIOR)), np.float32)
    modes[..., 0], modes[..., 1], modes[..., 2] = NEIGHBOURHOOD / 3, STRAIN * positions.real, STRAIN * positions.imag
    modes[..., 3:] = STRAIN * NEIGHBOURHOOD * bell(squared(positions[..., None] - _CENTRES) / NEIGHBOURHOOD**2)
    return modes
