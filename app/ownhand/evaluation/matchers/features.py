"""The textbook features of a value, for the plain matchers. They owe nothing to the service's own encoders."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ownhand.evaluation.readers.keys import surviving

PERCENTILES = 10, 25, 50, 75, 90
KNEE_MS = 60
"""Longer times in free text are taken on a log scale, or pauses for thought would swamp the rest."""
COMMON_KEYS = " etaoinshrdl"


def textbook_features(kind: str, value: Any) -> NDArray[np.float64]:
    """Give a vector as it is; hold, down-to-down and up-to-down times of a fixed text; their summary for free text."""
    if kind == "vector":
        return np.array(value, float)
    if kind == "keystroke" and all("key" in event for event in value):
        value = [value[position] for position in surviving([event["key"] for event in value])]
    if len(value) < 2:
        return np.empty(0)
    downs, ups = (np.array([event.get(time) for event in value], float) for time in ("down", "up"))
    holds = ups - downs
    known = ~np.isnan(holds)
    holds[~known] = np.median(holds[known]) if known.any() else 0
    timings = [holds, np.diff(downs), np.diff(downs) - holds[:-1]]
    if kind == "keystroke":
        return np.concatenate(timings)
    timings = [np.arcsinh(times / KNEE_MS) for times in timings]
    holds = timings[0]
    keys = np.array([event.get("key", "").lower() for event in value])
    by_key = [(holds[keys == key] if key in keys else holds).mean() for key in COMMON_KEYS]
    return np.concatenate([*(np.percentile(times, PERCENTILES) for times in timings), by_key])
