"""One matcher's scores for every tested user, and the rates that follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ownhand.evaluation import metrics
from ownhand.evaluation.intervals import Rate, clustered_rate, spread_of, with_interval
from ownhand.evaluation.metrics import Scores


@dataclass(frozen=True, slots=True)
class UserScores:
    user: str
    genuine: Scores
    attacks: Scores
    attackers: list[str]
    """Who made each attack, or whose account it was if that isn't known."""


class Results:
    def __init__(self, users: Sequence[UserScores]) -> None:
        self.users = users
        self.genuine = np.concatenate([user.genuine for user in users])
        self.attacks = np.concatenate([user.attacks for user in users])
        self.user_eers = np.array([metrics.eer(user.genuine, user.attacks) for user in users])
        self._owners = np.repeat(np.arange(len(users)), [len(user.genuine) for user in users])
        self._victims = np.repeat(np.arange(len(users)), [len(user.attacks) for user in users])
        self._attackers = np.unique([name for user in users for name in user.attackers], return_inverse=True)[1]

    def fmr(self, threshold: float) -> Rate:
        return clustered_rate(self.attacks >= threshold, self._victims, self._attackers)

    def fnmr(self, threshold: float) -> Rate:
        return clustered_rate(self.genuine < threshold, self._owners)

    def eer(self) -> Rate:
        """Give the mean of each user's own equal error rate, as papers report it."""
        spread = spread_of(self.user_eers, np.arange(len(self.users)))
        return with_interval(float(self.user_eers.mean()), spread._replace(attempts=2 * len(self.genuine)))

    def pooled_eer(self) -> Rate:
        """Give the equal error rate under one threshold for everyone. Near it, it is the mean of FMR and FNMR."""
        rate, threshold = metrics.equal_error(self.genuine, self.attacks)
        owners = spread_of(self.genuine < threshold, self._owners)
        strangers = spread_of(self.attacks >= threshold, self._victims, self._attackers)
        variance = (owners.variance + strangers.variance) / 4
        return with_interval(rate, owners._replace(variance=variance, attempts=2 * owners.attempts))
