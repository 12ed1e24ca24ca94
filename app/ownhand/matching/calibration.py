"""From a network's output to a score: -log10 of the share of strangers expected to do as well."""

from math import log, log10
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ownhand.network.activations import Array

Curve: TypeAlias = NDArray[np.float64]
"""Two rising rows: outputs, and the log-odds against a stranger reaching each."""

# The shares of strangers at which the curve is pinned to what was seen. Past the last, it is a model.
_SHARES = np.array([0.98, 0.9, 0.7, 0.5, 0.3, 0.15, 0.07, 0.03])
# The tail is exponential, at the rate seen among this share. Real tails fall faster, so that errs to safety.
_TAIL = 0.05
# With this many people behind the strangers, the odds of a false match are taken to be twice those seen.
_DOUBT = 2
# Few people may miss a whole kind of stranger. So where the owner is far ahead and caution is free, the tail is
# stretched until only this many lengths of it, and one more for every four people, lie between them.
_GAP_TAILS = 10
# How far the curve reaches past its last knots, in lengths of the tail. No encoded sample gets that far.
_REACH = 10.0 ** np.arange(1, 9)


def fit_curve(strangers: Array, owner: Array, people: int) -> Curve:
    """Fit the curve to the outputs for strangers, behind whom stand `people` real people, and for the owner."""
    outputs = strangers.astype(np.float64)
    *knots, tail_start = np.quantile(outputs, 1 - np.r_[_SHARES, _TAIL])
    spread = outputs.std() or 1.0
    tail = max((outputs[outputs >= tail_start] - tail_start).mean(), 0.05 * spread)
    tail = max(tail, (np.median(owner) - knots[-1]) / (_GAP_TAILS + people / 4))
    body = knots + np.arange(len(knots)) * 1e-3 * spread  # tied outputs must still rise
    odds = np.log((1 - _SHARES) / _SHARES) - np.log1p(_DOUBT / (people + 1))
    below = _REACH[::-1]
    return np.array(
        [
            np.r_[body[0] - spread * below, body, body[-1] + tail * _REACH],
            np.r_[odds[0] - np.log(below), odds, odds[-1] + _REACH],
        ]
    )


def to_scores(curve: Curve, outputs: Array) -> NDArray[np.float64]:
    scores: NDArray[np.float64] = np.logaddexp(0, np.interp(outputs, curve[0], curve[1])) / log(10)
    return scores


def threshold_of(target_fmr: float) -> float:
    return -log10(target_fmr)


def people_needed(target_fmr: float) -> float:
    """How many other people vouch for a threshold: 7 for 10%, 20 for 1%, 64 for 0.1%."""
    return float(2 / target_fmr**0.5)
