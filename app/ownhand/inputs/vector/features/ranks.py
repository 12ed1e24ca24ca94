"""A score from real samples alone, which can follow any smooth preference in a feature, such as for two values.

It is a ridge regression of the user against other people, on a cosine basis of each feature's rank r among those
people: cos(k pi r) / sqrt(k), for k = 1, 2, 3. A network given that basis itself would learn instead to tell real
examples from synthetic ones, and so would favour every real stranger.
"""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ownhand.inputs.base import Examples, Floats
from ownhand.inputs.vector import parameters

MOST_FEATURES = 128
"""The regression's time grows with the cube of their number."""
_KNOTS = 16
_ORDERS = np.arange(1, 4)
_BASIS = (np.cos(np.pi * np.outer(np.linspace(0, 1, _KNOTS + 1), _ORDERS)) / _ORDERS**0.5).astype(np.float32)
"""A row for each rank."""


class RankScore(NamedTuple):
    """Its methods take encoded rows, whose first columns rise with the features."""

    knots: Floats
    """Evenly spaced quantiles, with a column for each feature."""
    weights: Floats
    """A row for each feature."""

    @classmethod
    def fit(cls, own: Floats, others: Floats, size: int) -> Self:
        """The score has a standard deviation of 1 over the others."""
        knots = np.quantile(others[:, :size], (np.arange(_KNOTS) + 0.5) / _KNOTS, axis=0).astype(np.float32)
        mine, theirs = (_BASIS[_ranks(rows, knots)].reshape(len(rows), -1) for rows in (own, others))
        within = (np.cov(mine.T, bias=True) + np.cov(theirs.T, bias=True)) / 2
        weights = np.linalg.solve(
            within + parameters.RIDGE * np.eye(len(within)), mine.mean(axis=0) - theirs.mean(axis=0)
        )
        weights /= (theirs @ weights).std() + 1e-6
        return cls(knots, weights.reshape(size, -1).astype(np.float32))

    def appended_to(self, rows: Floats) -> Floats:
        scores = np.take_along_axis(_BASIS @ self.weights.T, _ranks(rows, self.knots), axis=0).sum(axis=1)
        return np.column_stack([rows, scores])

    def added_to(self, examples: Examples) -> Examples:
        weight = parameters.RANK_WEIGHT * (examples.negatives @ examples.shortcut).std()
        return replace(
            examples,
            positives=self.appended_to(examples.positives),
            negatives=self.appended_to(examples.negatives),
            strangers=self.appended_to(examples.strangers),
            impostors=None if examples.impostors is None else self.appended_to(examples.impostors),
            shortcut=np.append(examples.shortcut, np.float32(weight)),
        )


def _ranks(rows: Floats, knots: Floats) -> NDArray[np.uint8]:
    return np.asarray((rows[:, None, : knots.shape[1]] > knots).sum(axis=1, dtype=np.uint8))
