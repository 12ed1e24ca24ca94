"""From a network's output to a score: -log10 of the share of strangers expected to do as well."""

from math import log, log10
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ownhand.matching import parameters
from ownhand.network.activations import Array

Curve: TypeAlias = NDArray[np.float64]
"""Two rising rows: outputs, and the log-odds against a stranger reaching each."""


def fit_curve(strangers: Array, owner: Array, people: int) -> Curve:
    """Fit the curve to the outputs for strangers, behind whom stand `people` real people, and for the owner.

    It follows the strangers' quantiles as far as the best 3%, and then an exponential tail fitted to a few more.
    """
    outputs = strangers.astype(np.float64)
    odds = np.linspace(-3.5, 3.5, 9)
    quantiles: Curve = np.quantile(outputs, np.append(1 / (1 + np.exp(-odds)), 1 - parameters.TAIL))
    knots, tail_start = quantiles[:-1], quantiles[-1]
    spread = outputs.std() or 1.0
    tail = max((outputs[outputs >= tail_start] - tail_start).mean(), spread / 20)
    tail = max(tail, (np.median(owner) - knots[-1]) / (parameters.GAP_TAILS + people / 4))
    body = knots + np.arange(len(knots)) * 1e-3 * spread  # tied outputs must still rise
    odds -= np.log1p(parameters.SMALL_SAMPLE / (people + 1))
    below, above = np.array([1e8, 1e3, 10]), 1e8  # no encoded sample gets as far as the ends
    return np.array(
        [
            np.r_[body[0] - spread * below, body, body[-1] + tail * above],
            np.r_[odds[0] - np.log(below), odds, odds[-1] + above],
        ]
    )


def bounded(curve: Curve, alone: Curve, weight: float, negligible_fnmr: float, owner: Array) -> Curve:
    """Limit what company can gain over the curve of someone `alone` to a factor of 1 / `weight` in the odds.

    The odds of a false match are a mixture of the two curves', with `weight` for the second. And at outputs that the
    owner passes in all but the share `negligible_fnmr` of attempts, they are no lower than for someone alone.
    """
    costs = np.array([0.1, 1, 4, 16])
    costly = np.quantile(owner.astype(np.float64), negligible_fnmr * costs)
    outputs = np.unique(np.r_[curve[0], alone[0, 3:-1], costly])
    with_company, without = (np.interp(outputs, knots[0], knots[1]) for knots in (curve, alone))
    mixed = -np.logaddexp(log(1 - weight + 1e-9) - with_company, log(weight) - without)
    return np.array([outputs, np.minimum(mixed, without + np.interp(outputs, costly, costs))])


def to_scores(curve: Curve, outputs: Array) -> NDArray[np.float64]:
    return scores_of(log_odds_at(curve, outputs))


def log_odds_at(curve: Curve, outputs: Array | float) -> NDArray[np.float64]:
    log_odds: NDArray[np.float64] = np.interp(outputs, curve[0], curve[1])
    return log_odds


def scores_of(log_odds: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.logaddexp(0, log_odds) / log(10)


def threshold_of(target_fmr: float) -> float:
    return -log10(target_fmr)


def people_needed(target_fmr: float) -> float:
    """How many other people vouch for a threshold: 7 for 10%, 20 for 1%, 64 for 0.1%."""
    return float(2 / target_fmr**0.5)


def is_calibrated(people: int, target_fmr: float) -> bool:
    return people >= people_needed(target_fmr)
