"""Fit the prior on typists by its moments."""

from collections import defaultdict
from typing import Any, TypeAlias

import numpy as np

from ownhand.inputs.base import Floats

SITTING, SITTINGS = 10, 10
"""How many consecutive typings are taken for one sitting, and how many of each person's first sittings are read."""
QUANTILES = 128

People: TypeAlias = list[Floats]
"""Each person's typings of one text, oldest first, as rows of holds and then gaps."""


def columns(rows: Floats, view: int) -> Floats:
    """Give the holds for view 0, and the gaps from down to down for view 1."""
    keys = (rows.shape[-1] + 1) // 2
    return rows[..., keys:] if view else rows[..., :keys]


def fit_view(sets: list[People], view: int) -> dict[str, Any]:
    """Give each entry of `Typists` for holds or for gaps."""
    found = defaultdict[str, list[Any]](list)
    for people in sets:
        for start in range(0, SITTINGS * SITTING, SITTING):
            typings = columns(np.array([rows[start : start + SITTING] for rows in people]), view)
            means = typings.mean(axis=1)
            offsets = means - means.mean(axis=0)
            shared = np.median(typings - means[:, None], axis=2, keepdims=True) * (SITTING / (SITTING - 1)) ** 0.5
            rest = typings - shared
            apart = (offsets[:, None] - offsets)[np.triu_indices(len(people), 1)].std(axis=1)
            found["means"] += list(means)
            found["levels"] += list(offsets.mean(axis=1))
            found["keys"] += list((offsets - offsets.mean(axis=1, keepdims=True)).ravel())
            found["typings"] += list(shared.ravel())
            found["noise"] += list(rest - np.median(rest, axis=1, keepdims=True))
            found["distances"] += list(np.log(apart[apart > 0] / np.median(apart)))  # one set has duplicates
            found["chance"].append(1 / (2 * (means.shape[1] - 1)))  # the variance of a log distance over so many keys

    average = float(np.mean([means.mean() for means in found["means"]]))
    return {
        "average": average,
        "between_level": np.std(found["levels"]),
        "between_key": np.std(found["keys"]),
        "pattern": np.median([means.std() for means in found["means"]]),
        "within_level": np.std(found["typings"]),
        **fit_noise(found["noise"], [np.clip(means - average, -1, 1) for means in found["means"]]),
        "likeness": np.sqrt(np.var(found["distances"]) - np.mean(found["chance"])),
    }


def fit_noise(sittings: list[Floats], heights: list[Floats]) -> dict[str, Any]:
    """Fit log(size of noise) = slope * height of the timing + a term for the sitting. Give quantiles of the rest."""
    sizes = [np.log(np.abs(noise).mean(axis=0) + 0.01) for noise in sittings]
    slope = np.polyfit(np.concatenate(heights), np.concatenate(sizes), 1)[0]
    terms = np.array([np.mean(size - slope * height) for size, height in zip(sizes, heights, strict=True)])
    factors = (np.exp(slope * height + term) for height, term in zip(heights, terms - terms.mean(), strict=True))
    rest = np.concatenate([(noise / factor).ravel() for noise, factor in zip(sittings, factors, strict=True)])
    quantiles = np.quantile(rest - rest.mean(), (np.arange(QUANTILES) + 0.5) / QUANTILES)
    return {"within_key": quantiles, "noise_slope": slope, "steadiness": terms.std()}


def fit_typists(sets: list[People]) -> dict[str, list[Any]]:
    """Give the entries of `Typists`."""
    holds, gaps = (fit_view(sets, view) for view in (0, 1))
    return {name: [holds[name], gaps[name]] for name in holds}
