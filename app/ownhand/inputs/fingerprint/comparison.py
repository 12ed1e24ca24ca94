"""Compare a probe with references: pair like minutiae, align, bend, and weigh what meets against what doesn't."""

import numpy as np

from ownhand.inputs.base import Floats
from ownhand.inputs.fingerprint.anchors import find_anchors
from ownhand.inputs.fingerprint.geometry import bell, extents, squared
from ownhand.inputs.fingerprint.prints import Gallery, Print
from ownhand.inputs.fingerprint.skin import Placement, Skin

SAME_FINGER = 15.0
"""Evidence that is about twice the most that a stranger reaches."""

_WOBBLE = 0.21
"""Radians by which an extractor misjudges a minutia's direction."""
_LIKENESS_WEIGHT = 2.0
_USUAL_LIKENESS = 0.6
"""Like neighbourhoods raise a pair's odds, and unlike ones lower them."""
_INSET = 4.0
_EDGE = 8.0
"""Pixels: how far inside a print's outline a minutia is expected to show, and how gradually that sets in."""
_SCARCE = 14
_SCARCITY_COST = 0.5
"""A few minutiae fit somewhere on any finger and contradict little, so each one short of this many costs evidence."""
_FLOOR = -4.0
"""Evidence against levels off here. Beyond, it shows only how large the prints are, and would skew the threshold."""


def compare(probe: Print, gallery: Gallery) -> Floats:
    """Give, for each reference, the evidence that the probe is of the same finger: roughly a log-likelihood ratio."""
    likeness = probe.descriptors @ gallery.descriptors
    anchors = find_anchors(probe, gallery, likeness)
    skin = Skin(probe, gallery, anchors)
    # A meeting says little where minutiae crowd, so packing a record with them gains nothing.
    chance = (probe.density[:, None] + gallery.density[:, None]) * (np.pi / 2)
    prior = np.exp(_LIKENESS_WEIGHT * (likeness - _USUAL_LIKENESS)) / chance

    odds = prior * _closeness(skin.bend(anchors.pairs), gallery)
    placement = skin.bend(odds / (odds.sum(axis=2, keepdims=True) + 1))
    odds = prior * _closeness(placement, gallery)

    mine = extents(placement.places)
    from_probe = _evidence(odds.max(axis=2), probe.reliability, mine - gallery.outlines)
    from_gallery = _evidence(odds.max(axis=1), gallery.reliability, gallery.extents - mine.max(axis=2, keepdims=True))
    evidence = (from_probe + from_gallery) / 2 - _SCARCITY_COST * max(0, _SCARCE - len(probe.places))
    return np.asarray(evidence / (1 + np.maximum(evidence / _FLOOR, 0)))


def _closeness(placement: Placement, gallery: Gallery) -> Floats:
    """Give the density of finding each of the probe's minutiae at each of the references'."""
    precision = 1 / placement.variance[..., None]
    apart = squared(placement.places[..., None] - gallery.places[:, None]) * precision
    askew = squared(placement.directions[..., None] - gallery.directions[:, None]) / _WOBBLE**2
    return np.asarray(bell(apart + askew) * precision)


def _evidence(odds: Floats, reliability: Floats, overhang: Floats) -> Floats:
    """Add up one print's minutiae. One without a partner counts against it only inside the other's outline."""
    inside = 0.5 - 0.5 * np.tanh((overhang.max(axis=1) + _INSET) / (2 * _EDGE))
    total: Floats = np.log1p(reliability * (odds - inside)).sum(axis=1)
    return total
