"""Chooses which other ids of a collection count as evidence about strangers.

They count only as far as they are distinct people, and of the user's sort. A user with nobody left is trained and
calibrated as someone alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
from numpy.typing import NDArray

from ownhand.inputs.base import Floats, Input, Observation, Others
from ownhand.matching import parameters
from ownhand.matching.calibration import people_needed

_FEW = ceil(people_needed(0.1))


@dataclass(frozen=True, slots=True)
class Company:
    """What the other ids are to one user. Each list holds positions among them."""

    distinct: int
    """How many people they are, besides the user."""
    comparable: list[int]
    """One id for each of those people who is of the user's sort."""
    same_person: list[int]
    """The ids that match the user."""


def choose_company(spec: Input, own: Sequence[Observation], others: Others) -> Company:
    if not others:
        return Company(0, [], [])
    separations = spec.separations([spec.excerpt(own), *others])
    order = np.argsort(separations[0, 1:], kind="stable")
    from_user, between = separations[0, 1:][order], separations[1:, 1:][np.ix_(order, order)]
    is_user = from_user <= 1
    # Each id is compared with those nearer to the user, so of a group it is the hardest stranger who is left.
    from_nearer = np.where(np.tri(len(others), k=-1, dtype=bool) & ~is_user, between, np.inf).min(axis=1)
    distinct = ~is_user & (from_nearer > 1)
    # A group that is tight for its distance from the user, such as one tester on many days, counts once too.
    comparable = distinct & np.isfinite(from_user) & (from_nearer > parameters.TIGHT_GROUP * from_user)
    comparable &= ~_on_other_days(from_user, spec.ambiguous_separation)
    comparable &= _of_users_sort(from_user, between[:, comparable], from_user[comparable])
    return Company(int(distinct.sum()), sorted(order[comparable].tolist()), sorted(order[is_user].tolist()))


def _on_other_days(from_user: Floats, ambiguous: float) -> NDArray[np.bool_]:
    """Tell the ids that are likely the user on other days. `from_user` is rising.

    An id or two far nearer than most may be lookalikes, who teach the most. Three are no chance.
    """
    usual = from_user[3 * len(from_user) // 4]
    if len(from_user) < 3 or from_user[2] > min(usual / 2, ambiguous):
        return np.zeros(len(from_user), bool)
    return np.asarray(from_user <= min(usual * 2 / 3, ambiguous))


def _of_users_sort(from_user: Floats, from_people: Floats, people_from_user: Floats) -> NDArray[np.bool_]:
    """Tell the ids among which the user could be just one more person. `people_from_user` is rising.

    An id is of another sort if the user lies much further from it than a quarter of the people do, or if it lies far
    beyond the user's own nearest, or beyond a wide gap in their distances.
    """
    count = len(people_from_user)
    if not count:
        return np.zeros(len(from_user), bool)
    neighbours = np.sort(from_people, axis=1)[:, (count + 3) // 4] if count > 4 else np.inf
    reach = np.minimum(neighbours, 2 * np.median(people_from_user[:3]))
    gaps = np.flatnonzero(people_from_user[3:] > parameters.OUTSIDER**0.5 * people_from_user[2:-1])
    last = people_from_user[gaps[0] + 2 if len(gaps) else -1]
    # If most lie that far beyond the nearest few, there are two populations, even where a third fills the gap.
    beyond_few = parameters.OUTSIDER * people_from_user[:_FEW].max()
    last = min(last, beyond_few) if np.median(people_from_user) > beyond_few else last
    return np.asarray(from_user <= np.minimum(parameters.OUTSIDER * reach, last))
