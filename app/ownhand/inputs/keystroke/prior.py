"""What is assumed of typists before any is seen, and the three views in which a typing is judged."""

import numpy as np

from ownhand.inputs.base import Floats
from ownhand.inputs.variation.owner import average, recency
from ownhand.inputs.variation.population import Prior, pool_size

# Timings are taken as asinh(ms / knee): in even steps below the knee, where keys overlap, and in ratios above it.
_KNEE = 52.0

# Each pair is for holds and for the gaps from down to down. All but the first are standard deviations on the
# asinh scale. Wider within a person forgives more. Wider between people trusts strangers to differ more.
_AVERAGE_MS = 90.0, 220.0
_WITHIN_KEY = 0.16, 0.3
_WITHIN_TYPING = 0.08, 0.06
_BETWEEN_KEY = 0.18, 0.37
_BETWEEN_TYPING = 0.18, 0.25
_OTHER_KEYBOARD = 0.1, 0.0
# The spread of the logarithm of one timing's noise. More makes freak values commoner.
_FREAKS = 0.55
_DRIFT = 0.28

# Each pair is for a shared phrase and for the user's own text, which no stranger has practised and its owner will.
_PATTERN = 0.45, 0.82  # how much of the user's pattern over the keys is owed to the text, and so is everybody's
_STRANGER_SLOWER = 0.2, 0.45
_OWNER_FASTER = 0.02, 0.3  # times how far a gap is above the knee


def views(holds: Floats, gaps: Floats) -> Floats:
    """Give holds, times from down to down, and times from up to down.

    Any two imply the third, but a miss is often plain in one where it is lost in the noise of the others.
    """
    return np.arcsinh(np.concatenate([holds, gaps, gaps - holds[:, :-1]], axis=1) / _KNEE)


def typing_prior(own: Floats, rng: np.random.Generator, *, shared_text: bool) -> Prior:
    """Imagine typists of the text of which `own` holds the user's views."""
    count, keys = pool_size(own.shape[1]), (own.shape[1] + 2) // 3
    text = 0 if shared_text else 1
    holds, gaps = slice(keys), slice(keys, None)

    def each(pair: tuple[float, float]) -> Floats:
        return np.repeat(np.array(pair, np.float32), [keys, keys - 1])

    def by_key(spread: tuple[float, float]) -> Floats:
        return each(spread) * rng.standard_normal((count, 2 * keys - 1), np.float32)

    def by_typing(spread: tuple[float, float]) -> Floats:
        return each(spread) * rng.standard_normal((count, 2), np.float32).repeat([keys, keys - 1], axis=1)

    def seen(typings: Floats) -> Floats:
        ms = np.asarray(_KNEE * np.sinh(np.maximum(typings, 0)), np.float32)
        return views(ms[:, holds], ms[:, gaps])

    level = np.arcsinh(each(_AVERAGE_MS) / _KNEE)
    user = average(own[:, : len(level)], recency(len(own))[:, None], level)
    pattern = np.maximum(user - each((user[holds].mean(), user[gaps].mean())), -1.5)  # leaves room above 0 ms
    people = level + _PATTERN[text] * pattern + by_key(_BETWEEN_KEY) + by_typing(_BETWEEN_TYPING)
    noise = by_key(_WITHIN_KEY) * np.exp(by_key((_FREAKS, _FREAKS)) - _FREAKS**2) + by_typing(_WITHIN_TYPING)
    faster = np.maximum(by_typing((0, _OWNER_FASTER[text])), 0) * np.maximum(user - 1, 0)
    slower = np.maximum(by_typing((0, _STRANGER_SLOWER[text])), 0)

    means = seen(people)
    centre = means.mean(axis=0)
    return Prior(
        centre=centre,
        within=seen(people + noise) - means,
        between=means - centre,
        drift=_DRIFT,
        owner_change=seen(people - faster + by_typing(_OTHER_KEYBOARD)) - means,
        stranger_change=seen(people + slower) - means,
    )
