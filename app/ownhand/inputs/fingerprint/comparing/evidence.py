"""Weighs each minutia's evidence that a probe and a reference are of the same finger.

If they are, a minutia in the overlap has a partner with chance r, its reliability. So its log-likelihood ratio is

    ln(1 - r * overlap + r * odds)

where `odds` is the density of its best partner's position and direction, over the density expected by chance.
"""

from typing import NamedTuple

import numpy as np

from ownhand.inputs.base import Floats
from ownhand.inputs.fingerprint.comparing.alignment import align
from ownhand.inputs.fingerprint.comparing.deformation import Deformation, Placement
from ownhand.inputs.fingerprint.comparing.geometry import bell, extents, squared
from ownhand.inputs.fingerprint.comparing.prints import Gallery, Print
from ownhand.inputs.fingerprint.parameters import DIRECTION_ERROR, PERIOD


class Comparison(NamedTuple):
    """Log-likelihood ratios, with a row for each reference and a column for each minutia."""

    of_probe: Floats
    of_references: Floats

    @property
    def evidence(self) -> Floats:
        """Give the total for each reference. A pair shows on both sides, so they are averaged."""
        total: Floats = (self.of_probe.sum(axis=1) + self.of_references.sum(axis=1)) / 2
        return total


def compare(probe: Print, gallery: Gallery) -> Comparison:
    """Align rigidly, then twice bend the probe to its pairs and pair the minutiae again."""
    similarity = probe.descriptors @ gallery.descriptors
    alignment = align(probe, gallery, similarity)
    deformation = Deformation(probe, gallery, alignment)
    # A partner says little where minutiae crowd, so packing a record with them gains nothing.
    prior = np.exp(similarity) / (np.pi * (probe.density[:, None] + gallery.density[:, None]))

    odds = prior * _closeness(deformation.fit(alignment.pairs), gallery)
    placement = deformation.fit(odds / (odds.sum(axis=2, keepdims=True) + 1))
    odds = prior * _closeness(placement, gallery)

    mine = extents(placement.positions)
    return Comparison(
        _log_ratios(odds.max(axis=2), probe.reliability, mine - gallery.outlines),
        _log_ratios(odds.max(axis=1), gallery.reliability, gallery.extents - mine.max(axis=2, keepdims=True)),
    )


def _closeness(placement: Placement, gallery: Gallery) -> Floats:
    """Give the Gaussian density, up to a factor, of each of the probe's minutiae at each of the references'."""
    precision = 1 / placement.variance[..., None]
    apart = squared(placement.positions[..., None] - gallery.positions[:, None]) * precision
    askew = squared(placement.directions[..., None] - gallery.directions[:, None]) / DIRECTION_ERROR**2
    return np.asarray(bell(apart + askew) * precision)


def _log_ratios(odds: Floats, reliability: Floats, overhang: Floats) -> Floats:
    """`overhang` is how far a minutia lies beyond the other print's outline, in each direction."""
    overlap = 0.5 - 0.5 * np.tanh((overhang.max(axis=1) + PERIOD / 2) / (2 * PERIOD))
    ratios: Floats = np.log1p(reliability * (odds - overlap))
    return ratios
