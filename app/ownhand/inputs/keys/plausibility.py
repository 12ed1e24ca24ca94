"""Timings that no fingers made: those of a paste, a phone's keyboard or a script."""

from math import log

import numpy as np

from ownhand.inputs.base import Unusable

SHORTEST_HOLD_MS = 10
"""Software sends press and release together. A finger can't, short of brushing a key."""
STEADY_MS = 4.5
"""The largest standard deviation that can be a constant plus jitter. Higher would reach the steadiest typists."""
FINEST_MS = 0.5
"""Browsers round times to about a millisecond, so a smaller deviation proves no more than this one."""
HUMAN_HOLD_MS, HUMAN_GAP_MS = 8, 40
"""Standard deviations of a very even typist, whom a script must clearly outdo."""
CERTAINTY = 11.5
"""The log of the odds against such a typist being this steady. Lower catches shorter scripts, and more people."""
FEWEST_EVEN_HOLDS = 10
"""Some keyboards report a whole short password with nearly one hold, so fewer prove a script only if exactly equal."""
SHORTEST_TICK_MS = 14
"""A clock or keyboard that steps by this much can make all of a person's holds equal."""
OFF_TICK = 0.13
"""Gaps lie this near a tick on average, in ticks, if one clock made them. By chance they lie at a quarter."""

NOTHING_TYPED = Unusable("no_timing", "The text was pasted or filled in, not typed. Ask for another factor.")
NO_TIMING = Unusable(
    "no_timing", "Most keys have no real timing, as with a paste, autofill or a phone. Ask for another factor."
)
AUTOMATED = Unusable("automated", "The timing is more regular than a person's. Treat it as a script.")


def implausible(holds: list[float], gaps: list[float]) -> Unusable | None:
    """Say why these timings aren't a person's. Both lists may hold NaN.

    Holds near zero are `no_timing` however regular the gaps: password managers and phones type like that for their
    rightful owners, who must not be locked out.
    """
    real = [hold for hold in holds if hold > SHORTEST_HOLD_MS]
    if 2 * len(real) <= len(holds):
        return NO_TIMING
    steps = [gap for gap in gaps if gap >= 0]
    even_holds, even_gaps = _steadiness(real, HUMAN_HOLD_MS), _steadiness(steps, HUMAN_GAP_MS)
    if even_gaps:
        return AUTOMATED if even_holds or even_gaps >= CERTAINTY else None
    return AUTOMATED if even_holds >= CERTAINTY and not _evened_by_hardware(real, steps) else None


def _steadiness(timings: list[float], human: float) -> float:
    """Give the log of the odds against a person being so steady, or 0 if the timings vary as a person's might."""
    ordered = sorted(timings)
    kept = ordered[len(ordered) // 16 : len(ordered) - len(ordered) // 10]  # A busy machine delays a few events.
    if len(kept) < 3 or not kept[-1] - kept[0] <= 6 * STEADY_MS:
        return 0
    mean = sum([timing - kept[0] for timing in kept]) / len(kept)
    deviation = (sum([(timing - kept[0] - mean) ** 2 for timing in kept]) / (len(kept) - 1)) ** 0.5
    return (len(kept) - 1) * log(human / max(deviation, FINEST_MS)) if deviation <= STEADY_MS else 0


def _evened_by_hardware(holds: list[float], gaps: list[float]) -> bool:
    """Tell whether a keyboard or a coarse clock may explain even holds. A clock leaves the gaps on its ticks too."""
    if len(holds) < FEWEST_EVEN_HOLDS and max(holds) - min(holds) > FINEST_MS:
        return True
    hold = sum(holds) / len(holds)
    short = [gap for gap in gaps if gap < 8 * hold]  # The tick isn't known well enough to count further.
    if not short:
        return False
    ticks = np.outer(np.arange(1, hold // SHORTEST_TICK_MS + 1) / hold, short)
    return bool((np.abs(ticks - ticks.round()).mean(axis=1) < OFF_TICK).any())
