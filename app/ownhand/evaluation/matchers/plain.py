"""The best simple matchers, which a network has to beat to be worth having."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib.util import find_spec
from statistics import mode
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ownhand.evaluation.bench import Account, Matcher, Scorer
from ownhand.evaluation.dataset import Entry
from ownhand.evaluation.matchers.features import textbook_features
from ownhand.evaluation.metrics import UNSCORED, Scores
from ownhand.inputs.base import Input

Rows: TypeAlias = NDArray[np.float64]

SMALLEST_SCALE = 1e-9
"""Keeps a feature that never varies from dividing by zero."""


def plain_matchers(inputs: Mapping[str, Input]) -> list[Matcher]:
    """Give the candidates for these inputs, each on one input. Whichever does best is the one to beat."""
    matchers: list[Matcher] = []
    for name, spec in inputs.items():
        if spec.kind != "fingerprint":
            matchers.append(ScaledManhattan(name, spec.kind))
        elif find_spec("nbis") and find_spec("PIL"):
            from ownhand.evaluation.matchers.bozorth import Bozorth3

            matchers.append(Bozorth3(name))
        if spec.kind == "vector":
            matchers.append(Cosine(name, spec.kind))
    return matchers


class FeatureMatcher(Matcher):
    """Compares the textbook features of one input. A typing of another length than the user's usual is rejected."""

    def __init__(self, name: str, kind: str) -> None:
        self._input = name
        self._features = cache(lambda value: textbook_features(kind, value()))

    @abstractmethod
    def fit(self, own: Rows, account: Account) -> Callable[[Rows], Scores]: ...

    def rows(self, entries: Sequence[Entry], width: int | None = None) -> dict[int, Rows]:
        """Give, by position, the features of the entries that have `width` of them, or the usual number."""
        found = {at: self._features(e.values[self._input]) for at, e in enumerate(entries) if self._input in e.values}
        width = width or mode([len(row) for row in found.values()] or [0])
        return {at: row for at, row in found.items() if width and len(row) == width}

    def enrol(self, account: Account) -> Scorer | None:
        own = np.array(list(self.rows(account.entries).values()))
        if not len(own):
            return None
        compare = self.fit(own, account)

        def score(entries: Sequence[Entry]) -> Scores:
            scores = np.full(len(entries), UNSCORED)
            if probes := self.rows(entries, own.shape[1]):
                with np.errstate(all="ignore"):
                    found = compare(np.array(list(probes.values())))
                scores[list(probes)] = np.where(np.isfinite(found), found, UNSCORED)
            return scores

        return score


class ScaledManhattan(FeatureMatcher):
    """The mean distance from the user's mean, with each feature in units of the user's mean absolute deviation."""

    name = "scaled Manhattan"

    def fit(self, own: Rows, account: Account) -> Callable[[Rows], Scores]:
        centre = own.mean(axis=0)
        scale = np.abs(own - centre).mean(axis=0)
        varies = scale > SMALLEST_SCALE
        scale[~varies] = scale[varies].mean() if varies.any() else 1
        return lambda probes: -(np.abs(probes - centre) / scale).mean(axis=1)


class Cosine(FeatureMatcher):
    """The cosine of the angle to the user's mean."""

    name = "cosine"

    def fit(self, own: Rows, account: Account) -> Callable[[Rows], Scores]:
        centre = own.mean(axis=0)
        return lambda probes: probes @ centre / (np.linalg.norm(probes, axis=1) * np.linalg.norm(centre))
