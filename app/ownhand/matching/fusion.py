"""Joins the scores of several inputs, so that each counts and a stolen one isn't enough.

Each input's score is s = -log10(p), where p is the share of strangers who do as well on it. The rule needs nothing
but those scores and the owner's usual ones, so it holds for any subset of a template's inputs.
"""

from collections.abc import Sequence
from math import log

import numpy as np
from numpy.typing import NDArray

from ownhand.inputs.base import Input
from ownhand.inputs.kinds import default_target_fmr
from ownhand.matching import parameters
from ownhand.matching.branch import Branch
from ownhand.matching.calibration import threshold_of


def fuse(branches: Sequence[Branch], scores: Sequence[NDArray[np.float64]]) -> NDArray[np.float64]:
    """Give one score for each sample. `scores` has a row for each branch."""
    inputs = [branch.spec for branch in branches]
    if len(inputs) == 1:
        return scores[0]
    table, weights = np.array(scores), np.array([branch.owner_score for branch in branches])
    joined = _stouffer(table, np.maximum(weights, parameters.LEAST_SCORE), _correlations(inputs))
    return np.minimum(joined, _ceiling(branches, table))


def _ceiling(branches: Sequence[Branch], scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """Give the most that a sample may score, so that at the default target each required input must pass by itself.

    An optional input sets none, since an impostor would leave out one that held them back.
    """
    required = {at: branch for at, branch in enumerate(branches) if not branch.spec.optional}
    # With one required input the rest are there to help the owner, so it is held to its least only at a strict target.
    guarding = {str(at): branch.spec for at, branch in required.items()}
    threshold = threshold_of(default_target_fmr(guarding)) if len(required) > 1 else parameters.STRICT_THRESHOLD
    ceiling = np.full(scores.shape[1], np.inf)
    for at, branch in required.items():
        margin = parameters.LONE_MARGIN if branch.spec.population_limit else parameters.ALWAYS_LONE_MARGIN
        least = parameters.LEAST_SCORE + margin / (branch.people + 1) ** 2
        needed = min(max(branch.owner_score * parameters.USUAL_SHARE, least), threshold)
        ceiling = np.minimum(ceiling, scores[at] + threshold - needed)
    return ceiling


def _stouffer(
    scores: NDArray[np.float64], weights: NDArray[np.float64], correlations: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Stouffer's method: turn each p into a standard normal z, and join them as w.z / sqrt(w.R.w)."""
    from scipy.special import log_ndtr, ndtri_exp  # slow to load, and only needed with several inputs

    normal = ndtri_exp(-log(10) * np.maximum(scores, np.finfo(np.float64).tiny))
    joined: NDArray[np.float64] = -log_ndtr(weights @ normal / np.sqrt(weights @ correlations @ weights)) / log(10)
    return joined


def _correlations(inputs: Sequence[Input]) -> NDArray[np.float64]:
    related = np.array([[a.kind == b.kind or (a.is_typing and b.is_typing) for a in inputs] for b in inputs])
    return np.where(np.eye(len(inputs)), 1, parameters.CORRELATION * related)
