"""How much the other people of a collection say about the strangers who will try one user's account.

Each function takes a row of features for each text of each person, the user's first.
"""

from itertools import compress

import numpy as np

from ownhand.inputs.free_text.discriminant import IS_PACE, PRIOR_BETWEEN
from ownhand.inputs.free_text.features import DISTRIBUTIONS, Numbers
from ownhand.inputs.free_text.parameters import EDGE, FURTHEST, HALF_TRUSTED, HIGHEST_LEVERAGE, OUTERMOST


def comparable(people: list[Numbers]) -> list[Numbers]:
    """Leave out those who lie far beyond the user in pace. Made-up users do, and would widen simulated strangers."""
    paces = _means(people)[:, IS_PACE] / PRIOR_BETWEEN[IS_PACE]
    return list(compress(people, ((paces - paces[0]) ** 2).mean(axis=1) / 2 <= FURTHEST))


def typicality(people: list[Numbers]) -> float:
    """Give 1 if the user could be one more of these people, and less the further outside them the user lies.

    Someone outside may belong to another group, such as faster typists or users of a coarser clock, whose other
    members are much closer to them than anybody who is enrolled.
    """
    if len(people) <= HALF_TRUSTED:
        return 1  # Too few to tell, and they count for little anyway.
    means = _means(people)
    in_pace = _outlyingness(means[:, IS_PACE]) / OUTERMOST
    in_distributions = _leverage(means[:, DISTRIBUTIONS]) / HIGHEST_LEVERAGE
    return 1 / max(1, in_pace, in_distributions) ** 2


def _means(people: list[Numbers]) -> Numbers:
    return np.array([texts.mean(axis=0) for texts in people])


def _outlyingness(rows: Numbers) -> float:
    """Place the first row on the line that best parts it from the rest: 0 is their median, and 1 their edge.

    Only the edge on its own side counts, since paces have a long tail of slow typists and a short one of fast.
    """
    positions = _kernel(rows, rows[1:])[0]
    middle, edge = np.quantile(positions[1:], [0.5, EDGE])
    return float((positions[0] - middle) / (edge - middle + 1e-9))


def _leverage(rows: Numbers) -> float:
    """Give the first row's squared Mahalanobis distance from the rest, over the median of that for the others."""
    leverages = _kernel(rows, rows).diagonal() + 1 / len(rows)
    left_out = leverages / (1 - leverages)
    return float(left_out[0] / np.median(left_out[1:]))


def _kernel(rows: Numbers, sample: Numbers) -> Numbers:
    """Give the inner products of rows under the inverse scatter of a sample, with one more person's worth of ridge."""
    mean, scale = sample.mean(axis=0), sample.std(axis=0) + 1e-6
    rows, sample = (rows - mean) / scale, (sample - mean) / scale
    products: Numbers = rows @ np.linalg.solve(sample.T @ sample + np.eye(len(mean)), rows.T)
    return products
