"""Recognising a copy of an earlier typing, by how many of their timings agree."""

from math import comb
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Bytes: TypeAlias = NDArray[np.uint8]

KEYS = 16
"""A trace is the hold and gap of this many keys at most, a byte each: whole milliseconds, modulo 255, plus 1.

A copy agrees as it would in full, and two honest timings are seldom a multiple of 255 ms apart.
"""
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

_MISSING = 0
_ADD_BYTES = np.full(2 * KEYS // 8, 0x0101010101010101, np.uint64)
# By a timing's byte: where the run of bytes that agree with it starts, and its length. A run may wrap round past 0.
_STARTS = bytes([0, *((ms - TOLERANCE_MS) % 255 + 1 for ms in range(255))])
_LENGTHS = bytes([0, *(((ms + TOLERANCE_MS) % 255 + 2 - _STARTS[ms + 1]) % 256 for ms in range(255))])


def trace_type(keys: int = KEYS) -> np.dtype[Any]:
    """The length is a multiple of 8, for `is_copy` to count 8 timings at a time."""
    return np.dtype((np.uint8, min(2 * keys + -2 * keys % 8, 2 * KEYS)))


def trace_of(timings: NDArray[Any], length: int = 2 * KEYS) -> Bytes:
    """Take holds and gaps in turn, in ms. NaN and negative ones are missing."""
    known = [int(ms) % 255 + 1 if ms >= 0 else _MISSING for ms in timings[:length].tolist()]
    return np.frombuffer(bytes(known).ljust(length, b"\0"), np.uint8)


def is_copy(trace: Bytes, earlier: Bytes) -> bool:
    """Tell whether a row agrees in every timing that both have, or in too many for this user to repeat by chance."""
    raw = trace.tobytes()
    starts = np.frombuffer(raw.translate(_STARTS) * len(earlier), np.uint8)
    lengths = np.frombuffer(raw.translate(_LENGTHS) * len(earlier), np.uint8)
    agree = earlier.ravel() - starts < lengths  # a byte below the run wraps round to above it
    # The product gathers each row's count in its top byte, several times faster than a sum along rows.
    counts = agree.view(np.uint64).reshape(len(earlier), -1).dot(_ADD_BYTES[: len(raw) // 8])
    enough = LEAST_AGREEMENT * (len(raw) - raw.count(_MISSING))
    if counts.item(counts.argmax()) >> 56 < enough:  # nearly always. These counts may include missing timings
        return False

    known = trace != _MISSING
    shared = known & (earlier != _MISSING)
    agree = agree.reshape(earlier.shape) & shared
    counts = agree.sum(axis=1)
    close, unrelated = counts >= enough, np.flatnonzero(counts < enough)
    chances = _chances(trace, agree[unrelated[counts[unrelated].argsort(kind="stable")[-NEIGHBOURS:]]])
    keys = int(np.count_nonzero(known[::2] | known[1::2]))
    for both, agreeing in zip(shared[close], agree[close], strict=True):
        altered, touched = _altered_keys(both & ~agreeing)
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


def _chances(trace: Bytes, neighbours: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Give each timing's chance of agreeing with an honest repeat."""
    seen = (neighbours.sum(axis=0) + USUAL_CHANCE * USUAL_WEIGHT) / (len(neighbours) + USUAL_WEIGHT)
    # A coarse clock makes agreement cheap, and shows itself in holds that agree with each other.
    holds = trace[::2][trace[::2] != _MISSING]
    alike = np.count_nonzero(holds[:, None] - holds + TOLERANCE_MS <= 2 * TOLERANCE_MS) - len(holds)
    chances: NDArray[np.float64] = np.clip(seen, alike / max(1, len(holds) * (len(holds) - 1)), HIGHEST_CHANCE)
    return chances
