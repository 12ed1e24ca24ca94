"""Recognising a copy of an earlier typing, by how many of their timings agree."""

from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ownhand.inputs.base import Floats

KEYS = 16
"""A trace is the hold and gap of this many keys at most, in whole milliseconds: 64 bytes."""
TOLERANCE_MS = 4
"""A timing lies between two events, each of which may be jittered by 2 ms."""
LEAST_AGREEMENT = 0.6
"""The share of a typing's timings that must agree with an earlier one's for it to be looked at as a copy."""
COINCIDENCE = 5e-5
"""An altered copy is one whose agreement is less likely than this. Higher sees through more, and accuses owners."""
NEIGHBOURS = 5
"""Chance agreement is judged on this many of the likest other typings: those of the same keyboard and mood."""
USUAL_CHANCE, USUAL_WEIGHT = 0.25, 3
"""How often a timing agrees by chance until those typings say otherwise, and how many of them that is worth."""
HIGHEST_CHANCE = 0.75
"""So that attempts built to agree in part can't teach the check that agreement is normal."""

_BLANK = np.full(2 * KEYS, -100, np.int16)
_NEVER = np.int16(-200)
_ADD_BYTES = np.full(2 * KEYS // 8, 0x0101010101010101, np.uint64)


def trace_type(keys: int = KEYS) -> np.dtype[Any]:
    """The length is a multiple of 8, for `is_copy` to count 8 timings at a time."""
    return np.dtype((np.int16, min(2 * keys + -2 * keys % 8, 2 * KEYS)))


def trace_of(timings: Floats, length: int = 2 * KEYS) -> NDArray[np.int16]:
    """Take holds and gaps in turn, each under 32 seconds or NaN."""
    trace = _BLANK[:length].copy()
    trace[: len(timings)] = np.fmax(timings[:length], _BLANK[0])
    return trace


def is_copy(trace: NDArray[np.int16], earlier: NDArray[np.int16]) -> bool:
    """Tell whether a row agrees in every timing that both have, or in too many for this user to repeat by chance."""
    known = trace >= 0
    # As unsigned numbers, differences below the window wrap round to above it, and one comparison tests both ends.
    lowest = np.where(known, trace - TOLERANCE_MS, _NEVER)
    agree = np.subtract(earlier, lowest, order="C").view(np.uint16) <= 2 * TOLERANCE_MS
    # The product gathers each row's count in its top byte, several times faster than a sum along rows.
    counts = agree.view(np.uint64).dot(_ADD_BYTES[: len(trace) // 8])
    most = counts.item(counts.argmax()) >> 56
    enough = LEAST_AGREEMENT * np.count_nonzero(known)
    if most < enough:
        return False
    counts >>= 56
    close = counts >= enough
    unrelated = np.flatnonzero(counts < enough)
    chances = _chances(trace, agree[unrelated[counts[unrelated].argsort(kind="stable")[-NEIGHBOURS:]]])
    keys = int(np.count_nonzero(known[::2] | known[1::2]))
    for row, agreeing in zip(earlier[close], agree[close], strict=True):
        altered, touched = _altered_keys(known & (row >= 0) & ~agreeing)
        if not altered or comb(keys, altered) * chances[agreeing & ~touched].prod() < COINCIDENCE:
            return True
    return False


def _altered_keys(differ: NDArray[np.bool_]) -> tuple[int, NDArray[np.bool_]]:
    """Count the keys whose moving explains the differences, and mark their timings: a hold and the gaps either side."""
    touched = np.zeros(len(differ), np.bool_)
    count = 0
    for at in np.flatnonzero(differ):
        if not touched[at]:
            hold = at - at % 2
            touched[hold : hold + 2] = touched[hold + 3 : hold + 4] = True
            count += 1
    return count, touched


def _chances(trace: NDArray[np.int16], neighbours: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Give each timing's chance of agreeing with an honest repeat."""
    seen = (neighbours.sum(axis=0) + USUAL_CHANCE * USUAL_WEIGHT) / (len(neighbours) + USUAL_WEIGHT)
    # A coarse clock makes agreement cheap, and shows itself in holds that agree with each other.
    holds = trace[::2][trace[::2] >= 0]
    alike = np.count_nonzero(np.abs(holds[:, None] - holds) <= TOLERANCE_MS) - len(holds)
    chances: NDArray[np.float64] = np.clip(seen, alike / max(1, len(holds) * (len(holds) - 1)), HIGHEST_CHANCE)
    return chances
