"""Recognising a vector that was submitted before, from 64 bytes of it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ownhand.inputs.base import Floats, Observation

_GROUPS = 16
TRACE_TYPE = np.dtype((np.float32, _GROUPS))
# A real sample can repeat exactly unless it has this many different values that aren't round, or this many of any sort.
_FINE_VALUES = 8
_ANY_VALUES = 24
# A copy is this much nearer to its original than to the user's other samples, within these bounds,
# which are shares of a typical value. Wider catches coarser rounding, and a very steady sensor.
_NEARER = 0.02
_TOLERANCE = 1e-4, 1e-2


def trace(observation: Observation) -> Floats:
    """Sum the values in groups, compressed so that a huge one hides no other. Zeros if a copy can't be told."""
    values = observation.astype(np.float64)
    if len(distinct := np.unique(values)) < _ANY_VALUES:
        rounded = distinct.round(2)
        if np.count_nonzero(np.abs(distinct - rounded) > 1e-7 * np.abs(rounded)) < _FINE_VALUES:
            return np.zeros(_GROUPS, np.float32)
    values -= _quantile(values, 0.5)
    typical = _quantile(np.abs(values), 0.75) or np.abs(values).mean()
    sums = np.bincount(np.arange(len(values)) % _GROUPS, np.arcsinh(values / typical), _GROUPS)
    return np.asarray(sums / max(1, len(values) / _GROUPS) ** 0.5, np.float32)


def is_copy(trace: Floats, earlier: Floats) -> bool:
    distances = np.abs(earlier - trace).max(axis=1)
    least, most = _TOLERANCE
    return bool(trace.any() and distances.min() <= min(max(_NEARER * _quantile(distances, 0.5), least), most))


def _quantile(values: NDArray[Any], share: float) -> float:
    """As `np.quantile`, whose checks would take a fifth of a verify's time."""
    below, fraction = divmod(share * (len(values) - 1), 1)
    neighbours = np.sort(values)[int(below) : int(below) + 2].tolist()
    return float(neighbours[0] + fraction * (neighbours[-1] - neighbours[0]))
