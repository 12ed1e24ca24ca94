"""Find where a probe lies on each reference: the pairs of like minutiae that agree with each other."""

from typing import NamedTuple

import numpy as np

from ownhand.inputs.base import Floats
from ownhand.inputs.fingerprint.geometry import bell, squared
from ownhand.inputs.fingerprint.minutiae import Points
from ownhand.inputs.fingerprint.prints import Gallery, Print

_CANDIDATES = 32
"""Pairs considered for each reference. Time grows with the square."""
_SLACK = 5.0
_STRETCH = 0.1
_TWIST = 0.3
"""How far two pairs may disagree: in pixels, as a share of the distance between them, and in radians."""
_ROUNDS = 6
_LEVER = 20.0
"""Pixels. A minutia's direction says as much about the rotation as a second minutia this far away."""


class Anchors(NamedTuple):
    """The first axis is the reference."""

    pairs: Floats
    """For each minutia of the probe and each of the reference, the trust from 0 to 1 that they are the same."""
    places: Points
    """The probe's minutiae, turned and shifted onto the reference."""
    directions: Points


def find_anchors(probe: Print, gallery: Gallery, likeness: Floats) -> Anchors:
    """Take the most alike pairs, and let those that imply the same motion vote each other up."""
    count, _, length = likeness.shape
    mine, theirs = np.divmod(likeness.reshape(count, -1).argpartition(-_CANDIDATES)[:, -_CANDIDATES:], length)
    reference = np.arange(count)[:, None]
    here, there = probe.places[mine], gallery.places[reference, theirs]
    turns = gallery.directions[reference, theirs] * probe.directions[mine].conj()

    is_real = gallery.reliability[reference, theirs] > 0  # and not padding
    trust = _vote(_agreement(here, there, turns), is_real * np.maximum(likeness[reference, mine, theirs], 0.05) ** 3)
    pairs = np.zeros_like(likeness)
    pairs[reference, mine, theirs] = trust

    share = trust / (trust.sum(axis=1, keepdims=True) + 1e-9)
    start, end = (share * here).sum(axis=1, keepdims=True), (share * there).sum(axis=1, keepdims=True)
    turn = (share * ((there - end) * (here - start).conj() + _LEVER**2 * turns)).sum(axis=1, keepdims=True)
    turn = np.exp(1j * np.angle(turn))
    return Anchors(pairs, turn * (probe.places - start) + end, turn * probe.directions)


def _agreement(here: Points, there: Points, turns: Points) -> Floats:
    """Rate every two pairs on how nearly one rigid motion explains both. Two that share a minutia are rivals."""
    step_here, step_there = here[:, :, None] - here[:, None], there[:, :, None] - there[:, None]
    half = turns / 2
    turn = half[:, :, None] + half[:, None]
    span = squared(step_here)
    miss = squared(step_there - turn * step_here) / (_SLACK**2 + _STRETCH**2 * span)
    agreement: Floats = bell(miss + (1 - squared(turn)) * (4 / _TWIST**2)) * ((span > 0) & (step_there != 0))
    return agreement


def _vote(agreement: Floats, prior: Floats) -> Floats:
    """Power iteration: trust gathers in the largest group of pairs that agree."""
    trust = prior = prior[..., None]
    for _ in range(_ROUNDS):
        trust = prior * (agreement @ trust)
    shares: Floats = np.square(trust / (trust.max(axis=1, keepdims=True) + 1e-30))[..., 0]
    return shares
