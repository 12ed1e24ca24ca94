"""Recognising a copy of an earlier typing."""

import numpy as np
from numpy.typing import NDArray

from ownhand.inputs.base import Floats

TIMINGS = 32


def trace_of(timings: Floats) -> NDArray[np.int16]:
    trace = np.full(TIMINGS, -100, np.int16)
    trace[: len(timings)] = np.fmax(timings[:TIMINGS], -100)
    return trace


def is_copy(trace: NDArray[np.int16], earlier: NDArray[np.int16]) -> bool:
    return bool((np.abs(earlier - trace) <= 5).all(axis=1).any())
