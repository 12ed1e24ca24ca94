"""Tells embeddings from raw features, and one model's embeddings from another's."""

from collections.abc import Sequence

import numpy as np

from ownhand.inputs.vector import parameters
from ownhand.inputs.vector.geometry import Doubles, direction, evenness, unit


def is_embedding(own: Doubles) -> bool:
    """Tell by the user's own samples, so that no company can change the answer.

    The numbers of an embedding all change by similar amounts. Those that don't change at all are left out, as they
    are common in padded, rectified and binary embeddings.
    """
    rows = own[-8:]
    is_binary = ((rows == rows.min()) | (rows == rows.max())).all()  # most of a person's bits never change
    if (rows.shape[1] if is_binary else used_size(rows)) < parameters.SHORTEST_EMBEDDING:
        return False
    changes = np.abs(np.diff(rows, axis=0))
    changes = changes[changes.any(axis=1)]
    if not len(changes):
        return evenness(direction(rows if is_binary else rows[:, rows[0] != 0])) >= parameters.EVEN
    return bool(np.median(unit(changes).sum(axis=1) / np.count_nonzero(changes, axis=1) ** 0.5) >= parameters.EVEN)


def used_size(own: Doubles) -> int:
    """Count the numbers that vary among the user's samples, as padding doesn't. If none do, count all but zeros."""
    return int(np.count_nonzero(np.ptp(own, axis=0)) or np.count_nonzero(own[0]) or 1)


def is_clipped(own: Doubles) -> bool:
    """Tell whether the values crowd at their lower end, as a ReLU's outputs and sign bits do."""
    return bool(own.mean() - own.min() < parameters.CLIPPED * own.std())


def values_differ(own: Doubles, others: Sequence[Doubles]) -> bool:
    """Tell whether the user's values are distributed unlike the others', as when only theirs were centred or scaled."""
    quantiles = np.array([np.sort(rows, axis=1).mean(axis=0) for rows in (own, *others)])
    distances = np.linalg.norm(quantiles - np.median(quantiles[1:], axis=0), axis=1)
    return bool(distances[0] > parameters.OTHER_VALUES * np.quantile(distances[1:], parameters.USUAL))
