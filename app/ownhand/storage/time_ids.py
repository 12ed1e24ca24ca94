"""Ids that sort by time and carry it, so that one index serves look-up, paging, time filters and retention."""

import os

_TIME_DIGITS = 14  # microseconds, in hexadecimal
_LATEST = 16**_TIME_DIGITS - 1


def time_id(at: float) -> str:
    return first_at(at) + os.urandom(8).hex()


def first_at(at: float) -> str:
    """Give a text that sorts after every id made before `at`, and before all the others."""
    return f"{min(max(round(at * 1e6), 0), _LATEST):0{_TIME_DIGITS}x}"


def time_of(made: str) -> float:
    return int(made[:_TIME_DIGITS], 16) / 1e6
