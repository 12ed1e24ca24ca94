"""What is assumed of typists before any is seen, and the three views in which a typing is judged."""

import numpy as np

from ownhand.inputs.base import Floats
from ownhand.inputs.variation.owner import average, recency
from ownhand.inputs.variation.population import Prior, pool_size

# Timings are taken as asinh(ms / knee): even steps below the knee, where keys overlap, and ratios above it.
_KNEE = 48.0
# The average typist, in ms, and how much of the user's own pattern over the keys is owed to the text and so is shared.
# A text that only its owner has practised is taken to say more about the pattern.
_HOLD = 95.0
_GAP = 210.0
_PATTERN = 0.5
_PATTERN_OWN = 0.9
# Standard deviations on the asinh scale: of each timing by itself, and of all of a typing's together.
_WH = 0.15
_WHS = 0.07
_WG = 0.27
_WGS = 0.06
_BH = 0.17
_BHS = 0.16
_BG = 0.33
_BGS = 0.25
# One sample's timings have heavier tails than a bell curve, and so have the differences between people.
_HT = 0.55
_BT = 0.15
_DRIFT = 0.28
# Strangers are often new to the text, and slower for that by about this much.
_UNPRACTISED = 0.2


def views(holds: Floats, gaps: Floats) -> Floats:
    """Give holds, times from down to down, and times from up to down. Any two imply the third, but a miss in one
    is often plain where it is lost in the noise of the others."""
    return np.arcsinh(np.concatenate([holds, gaps, gaps - holds[:, :-1]], axis=1) / _KNEE)


def typing_prior(own: Floats, rng: np.random.Generator, *, shared_text: bool) -> Prior:
    """Imagine typists of the text of which `own` holds the user's views."""
    keys = (own.shape[1] + 2) // 3
    count = pool_size(own.shape[1])
    level = views(np.full((1, keys), _HOLD, np.float32), np.full((1, keys - 1), _GAP, np.float32))[0]
    mean = average(own, recency(len(own))[:, None], level)
    shared = _PATTERN if shared_text else _PATTERN_OWN
    holds, gaps = (
        level[part] + shared * (mean[part] - mean[part].mean()) for part in (slice(keys), slice(keys, 2 * keys - 1))
    )
    N = lambda *s: rng.standard_normal(s, np.float32)
    f = lambda a, b: views(_KNEE * np.sinh(a), _KNEE * np.sinh(np.maximum(b, 0)))
    c = count
    k = keys
    h, g = holds, gaps
    bh, bg = (
        h + _BH * N(c, k) * np.exp(_BT * N(c, 1)) + _BHS * N(c, 1),
        g + _BG * N(c, k - 1) * np.exp(_BT * N(c, 1)) + _BGS * N(c, 1),
    )
    B = f(bh, bg)
    W = (
        f(
            bh + _WH * N(c, k) * np.exp(_HT * N(c, k) - _HT**2) + _WHS * N(c, 1),
            bg + _WG * N(c, k - 1) * np.exp(_HT * N(c, k - 1) - _HT**2) + _WGS * N(c, 1),
        )
        - B
    )
    cen = B.mean(0)
    return Prior(cen, W, B - cen, _DRIFT, f(bh, bg + _UNPRACTISED * np.maximum(N(c, 1), 0)) - B)
