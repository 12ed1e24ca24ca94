"""Spot a print of another finger among a user's prints."""

from collections.abc import Sequence

import numpy as np

from ownhand.inputs.base import Observation
from ownhand.inputs.fingerprint.comparison import SAME_FINGER
from ownhand.inputs.fingerprint.encoder import FingerprintEncoder

_WITNESSES = 8
"""Every print is compared with this many at most, so the work grows only with the number of prints."""
_CLEARLY_NOT = 2.0
"""Higher catches more prints of another finger, and skips more of the right one's that overlap little."""


def find_misfits(observations: Sequence[Observation]) -> list[int]:
    """Give the positions of prints that match none of a group that agree with each other and are the majority."""
    count = len(observations)
    if count < 3:
        return []
    witnesses = np.linspace(0, count - 1, min(count, _WITNESSES)).round().astype(int)
    evidence = FingerprintEncoder([observations[i] for i in witnesses]).evidence(observations)

    agree = evidence[witnesses] > SAME_FINGER
    linked = np.linalg.matrix_power(agree | agree.T | np.eye(len(witnesses), dtype=bool), len(witnesses))
    group = linked[linked.sum(axis=1).argmax()]
    if 2 * group.sum() <= len(witnesses):
        return []
    return [int(i) for i in np.flatnonzero(evidence[:, group].max(axis=1) < _CLEARLY_NOT)]
