"""95% confidence intervals for rates whose attempts come in clusters.

A thousand attempts by ten people say much less than a thousand people would. Each rate's variance is estimated from
how the people differ, and turned into the number of independent attempts that would say as much. The interval is the
exact binomial one for that number, as Korn and Graubard proposed for surveys.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, stdtrit

TAIL = 0.025


@dataclass(frozen=True, slots=True)
class Rate:
    value: float
    low: float
    high: float


class Spread(NamedTuple):
    """How much a rate would vary if it were measured on other people."""

    variance: float
    people: int
    attempts: int
    clusters: int
    """The number of independent attempts that is assumed when none or all are errors, and no variance shows."""


def spread_of(errors: NDArray[Any], users: NDArray[Any], attackers: NDArray[Any] | None = None) -> Spread:
    """Measure the spread of `errors.mean()`. Attempts cluster by whose account it is, and by who attacks it."""
    residuals = (errors - errors.mean()) / len(errors)

    def clustered(labels: NDArray[Any]) -> tuple[float, int]:
        sums = np.bincount(np.unique(labels, return_inverse=True)[1], residuals)
        return float(sums @ sums) * len(sums) / max(1, len(sums) - 1), len(sums)

    by_user, user_count = clustered(users)
    if attackers is None:
        return Spread(by_user, user_count, len(errors), user_count)
    by_attacker, attacker_count = clustered(attackers)
    by_pair, pair_count = clustered(users * (attackers.max() + 1) + attackers)
    variance = max(by_user + by_attacker - by_pair, by_user, by_attacker)  # the first two both count each pair
    return Spread(variance, min(user_count, attacker_count), len(errors), pair_count)


def with_interval(rate: float, spread: Spread) -> Rate:
    if spread.people < 2:
        return Rate(rate, 0.0, 1.0)
    if rate in (0, 1):
        count = float(spread.clusters)
    else:
        count = min(rate * (1 - rate) / max(spread.variance, 1e-300), spread.attempts)
        # A variance from few people is itself uncertain, so the count shrinks by the ratio of Student's quantiles.
        count *= (stdtrit(spread.attempts - 1, TAIL) / stdtrit(spread.people - 1, TAIL)) ** 2
    errors, others = rate * count, (1 - rate) * count
    low = betaincinv(errors, others + 1, TAIL) if errors else 0
    high = betaincinv(errors + 1, others, 1 - TAIL) if others else 1
    return Rate(rate, float(low), float(high))


def clustered_rate(errors: NDArray[Any], users: NDArray[Any], attackers: NDArray[Any] | None = None) -> Rate:
    """Give the share of attempts that are errors. `users` and `attackers` number the people in each attempt."""
    return with_interval(float(errors.mean()), spread_of(errors, users, attackers))
