"""The observation that is kept of a print: one row a minutia, of x, y, angle and reliability.

Lengths are pixels at 500 dpi, from the minutiae's centre. The y axis points up and angles are radians
counter-clockwise from the x axis, so a position is the complex number x + iy and a rotation is a multiplication.
Reliability is the chance that another print of the same place shows the minutia too.
"""

from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ownhand.inputs.base import Floats, Observation
from ownhand.inputs.fingerprint.errors import PoorPrint, UnreadablePrint
from ownhand.inputs.fingerprint.parameters import PERIOD

Points: TypeAlias = NDArray[np.complex64]

DPI = 500
FEWEST = 6
"""Fewer minutiae than this can't tell one finger from a thousand others, however well they agree."""
MOST = 100
"""A flat print has 20 to 70. Matching time grows with the square of this."""
WIDEST = 1600
"""Pixels: 8 cm, twice a rolled print."""
_TOO_FEW = f"The print has fewer than {FEWEST} distinct minutiae."


class Minutiae(NamedTuple):
    """An observation in the form that geometry needs."""

    positions: Points
    directions: Points
    """Of unit length."""
    reliability: Floats

    @classmethod
    def of(cls, observation: Observation) -> Self:
        x, y, angle, reliability = observation.T
        return cls(x + 1j * y, np.exp(1j * angle), reliability)

    def take(self, chosen: NDArray[Any]) -> "Minutiae":
        return Minutiae(self.positions[chosen], self.directions[chosen], self.reliability[chosen])

    def observation(self) -> Observation:
        positions = self.positions - self.positions.mean()
        return np.array(
            [positions.real, positions.imag, np.angle(self.directions), self.reliability], np.float32
        ).T.copy()


def observe(
    x: NDArray[Any], y: NDArray[Any], angle: NDArray[Any], quality: NDArray[Any], reliability: NDArray[Any]
) -> Observation:
    """Keep the minutiae of highest quality, then the most central, in an order that doesn't depend on theirs.

    They come as the standards give them: y down, and angles counter-clockwise.
    """
    if len(x) < FEWEST:
        raise PoorPrint(_TOO_FEW)
    positions = x - 1j * y
    best = np.lexsort((angle, y, x, np.abs(positions - positions.mean()).round(3), -quality))[: 2 * MOST]
    is_close = np.abs(positions[best, None] - positions[best]) < PERIOD / 3  # one minutia, reported twice
    best = best[is_close.argmax(axis=1) == np.arange(len(best))][:MOST]
    if len(best) < FEWEST:
        raise PoorPrint(_TOO_FEW)
    if max(np.ptp(x[best]), np.ptp(y[best])) > WIDEST:
        raise UnreadablePrint("The minutiae are spread over more than one finger would cover. Check the resolution.")
    return Minutiae(positions, np.exp(1j * angle), reliability).take(best).observation()
