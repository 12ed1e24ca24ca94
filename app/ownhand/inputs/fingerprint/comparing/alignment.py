"""Finds the rotation and shift that lay a probe on each reference, by spectral matching of similar minutiae."""

from typing import NamedTuple

import numpy as np

from ownhand.inputs.base import Floats
from ownhand.inputs.fingerprint.comparing.geometry import bell, squared
from ownhand.inputs.fingerprint.comparing.prints import Gallery, Print
from ownhand.inputs.fingerprint.minutiae import Points
from ownhand.inputs.fingerprint.parameters import CANDIDATES, DIRECTION_ERROR, POSITION_ERROR, STRAIN


class Alignment(NamedTuple):
    """The first axis is the reference."""

    pairs: Floats
    """For each minutia of the probe and each of the reference, a weight from 0 to 1 that they are the same."""
    positions: Points
    """The probe's minutiae, turned and shifted onto the reference."""
    directions: Points


def align(probe: Print, gallery: Gallery, similarity: Floats) -> Alignment:
    """Take the most similar pairs, find the largest group that implies one motion, and fit that motion to it."""
    count, _, length = similarity.shape
    most = min(CANDIDATES, similarity[0].size)
    mine, theirs = np.divmod(similarity.reshape(count, -1).argpartition(-most)[:, -most:], length)
    reference = np.arange(count)[:, None]
    here, there = probe.positions[mine], gallery.positions[reference, theirs]
    turns = gallery.directions[reference, theirs] * probe.directions[mine].conj()

    is_real = gallery.reliability[reference, theirs] > 0  # and not padding
    prior = np.where(is_real, similarity[reference, mine, theirs], 0).clip(min=0)
    weights = _leading_eigenvector(prior[..., None] * _compatibility(here, there, turns), prior) ** 2
    pairs = np.zeros_like(similarity)
    pairs[reference, mine, theirs] = weights

    # Weighted least squares, in which positions and directions each count by their precision.
    share = weights / (weights.sum(axis=1, keepdims=True) + 1e-9)
    start, end = (share * here).sum(axis=1, keepdims=True), (share * there).sum(axis=1, keepdims=True)
    votes = (there - end) * (here - start).conj() / POSITION_ERROR**2 + turns / DIRECTION_ERROR**2
    turn = np.exp(1j * np.angle((share * votes).sum(axis=1, keepdims=True)))
    return Alignment(pairs, turn * (probe.positions - start) + end, turn * probe.directions)


def _compatibility(here: Points, there: Points, turns: Points) -> Floats:
    """Rate every two pairs on how nearly one rigid motion explains both. Two that share a minutia get zero."""
    step_here, step_there = here[:, :, None] - here[:, None], there[:, :, None] - there[:, None]
    half = turns / 2
    turn = half[:, :, None] + half[:, None]
    span = squared(step_here)
    apart = squared(step_there - turn * step_here) / (2 * POSITION_ERROR**2 + STRAIN**2 * span)
    askew = 4 * (1 - squared(turn)) / (2 * DIRECTION_ERROR**2)  # |a - b|² = 4 - |a + b|² for unit numbers
    compatibility: Floats = bell(apart + askew) * ((span > 0) & (step_there != 0))
    return compatibility


def _leading_eigenvector(matrices: Floats, start: Floats) -> Floats:
    """Approach it by power iteration, and scale its largest entry to 1."""
    vectors = start[..., None]
    for _ in range(CANDIDATES.bit_length()):
        vectors = matrices @ vectors
    scaled: Floats = (vectors / (vectors.max(axis=1, keepdims=True) + 1e-30))[..., 0]
    return scaled
