"""Skin stretches: bend a probe smoothly onto each reference."""

from typing import NamedTuple

import numpy as np

from ownhand.inputs.base import Floats
from ownhand.inputs.fingerprint.anchors import Anchors
from ownhand.inputs.fingerprint.geometry import bell, squared
from ownhand.inputs.fingerprint.minutiae import Points
from ownhand.inputs.fingerprint.prints import Gallery, Print

_JITTER = 3.0
"""Pixels by which an extractor misplaces a minutia."""
_SHIFT = 20.0
_STRAIN = 0.08
_BULGE = 14.0
"""The usual size of a shift in pixels, of an even stretch, and of a local bulge in pixels. More also fits strangers."""
_BULGE_WIDTH = 85.0
_BULGE_CENTRES = np.r_[0, 120 * np.exp(2j * np.pi * np.arange(6) / 6)].astype(np.complex64)
_PRIOR = np.eye(3 + len(_BULGE_CENTRES), dtype=np.float32)


class Placement(NamedTuple):
    """Where the probe's minutiae are expected. The first axis is the reference."""

    places: Points
    directions: Points
    variance: Floats
    """Of each place, in square pixels. It is large far from any paired minutia."""


class Skin:
    """Bayesian linear regression of the probe's displacement on a few smooth modes."""

    def __init__(self, probe: Print, gallery: Gallery, anchors: Anchors) -> None:
        self._targets, self._rigid = gallery.places[..., None], anchors
        self._modes, ahead = _modes(np.array([probe.places, probe.places + probe.directions]))
        self._slopes = ahead - self._modes

    def bend(self, pairs: Floats) -> Placement:
        """Place each minutia by all pairs but its own, so that no chance pair can vouch for itself."""
        modes, rigid = self._modes, self._rigid
        weights = pairs.sum(axis=2) / _JITTER**2
        pulls = (pairs @ self._targets)[..., 0] / _JITTER**2 - weights * rigid.places
        covariance = np.linalg.inv((modes.T * weights[:, None]) @ modes + _PRIOR)
        amounts = (covariance @ (pulls @ modes)[..., None])[..., 0]
        variance = np.einsum("rim,im->ri", modes @ covariance, modes)
        from_others = np.maximum(1 - weights * variance, 1e-3)
        directions = rigid.directions + amounts @ self._slopes.T
        return Placement(
            places=rigid.places + (amounts @ modes.T - variance * pulls) / from_others,
            directions=directions / (np.abs(directions) + 1e-9),
            variance=variance / from_others + _JITTER**2,
        )


def _modes(places: Points) -> Floats:
    modes = np.empty((*places.shape, len(_PRIOR)), np.float32)
    modes[..., 0], modes[..., 1], modes[..., 2] = _SHIFT, _STRAIN * places.real, _STRAIN * places.imag
    modes[..., 3:] = _BULGE * bell(squared(places[..., None] - _BULGE_CENTRES) / _BULGE_WIDTH**2)
    return modes
