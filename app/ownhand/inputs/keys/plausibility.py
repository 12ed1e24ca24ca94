"""Timings that no fingers made: those of a paste, a phone's keyboard or a script."""

from ownhand.inputs.base import Unusable

SHORTEST_HOLD_MS = 10
"""Software sends press and release together. A finger can't, short of brushing a key."""
SPREAD_MS = 8.5
"""How far a constant timing ranges when each event is jittered by 2 ms either way."""

NOTHING_TYPED = Unusable("no_timing", "No text was typed: it was pasted or filled in. Ask for another factor.")
NO_TIMING = Unusable(
    "no_timing",
    "Most keys have no real press and release, as with a paste, autofill or a phone's keyboard. Ask for another factor.",
)
AUTOMATED = Unusable("automated", "The timing is more regular than a person's.")


def implausible(holds: list[float], gaps: list[float]) -> Unusable | None:
    """Say why these timings aren't a person's. Both lists may hold NaN."""
    real = sorted([hold for hold in holds if hold > SHORTEST_HOLD_MS])
    if 2 * len(real) <= len(holds):
        return NO_TIMING
    steps = sorted([gap for gap in gaps if gap >= 0])
    if len(steps) >= 4 and steps[-1] - steps[0] <= SPREAD_MS:
        return AUTOMATED
    return None
