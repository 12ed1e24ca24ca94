"""Error rates, as plain functions over arrays of scores. Higher is more alike, and `score >= threshold` accepts."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Scores: TypeAlias = NDArray[np.float64]

UNSCORED = -np.inf
"""The score of an attempt that couldn't be judged. Every threshold rejects it."""


class Curve(NamedTuple):
    """Both error rates at every threshold that changes one, from accepting everything to accepting nothing."""

    thresholds: Scores
    fmr: Scores
    fnmr: Scores


def error_curve(genuine: Scores, attacks: Scores) -> Curve:
    thresholds = np.union1d(np.union1d(genuine, attacks), [np.inf])
    rejected_genuine, rejected_attacks = (np.sort(scores).searchsorted(thresholds) for scores in (genuine, attacks))
    return Curve(thresholds, 1 - rejected_attacks / len(attacks), rejected_genuine / len(genuine))


def fmr(attacks: Scores, threshold: float) -> float:
    """The false match rate: the share of other people's attempts that is accepted."""
    return float(np.mean(attacks >= threshold))


def fnmr(genuine: Scores, threshold: float) -> float:
    """The false non-match rate: the share of the owners' attempts that is rejected."""
    return float(np.mean(genuine < threshold))


def equal_error(genuine: Scores, attacks: Scores) -> tuple[float, float]:
    """Give the rate at which the two errors cross, and the first threshold at or past the crossing."""
    curve = error_curve(genuine, attacks)
    lead = curve.fmr - curve.fnmr  # falls from 1 to -1
    past = int(np.argmax(lead <= 0))
    share = lead[past - 1] / (lead[past - 1] - lead[past])
    return float((1 - share) * curve.fnmr[past - 1] + share * curve.fnmr[past]), float(curve.thresholds[past])


def eer(genuine: Scores, attacks: Scores) -> float:
    return equal_error(genuine, attacks)[0]


def threshold_for(attacks: Scores, target_fmr: float) -> float:
    """Choose, in hindsight, the lowest threshold that accepts at most that share of these attacks."""
    allowed = int(target_fmr * len(attacks) + 1e-9)
    return float(np.nextafter(np.append(UNSCORED, np.sort(attacks))[-1 - allowed], np.inf))
