"""Small pieces of arithmetic on complex positions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ownhand.inputs.base import Floats


def circle(count: int) -> NDArray[np.complex64]:
    """Give evenly spaced points on the unit circle."""
    return np.exp(2j * np.pi * np.arange(count) / count).astype(np.complex64)


_COMPASS = circle(12)[:, None]


def squared(values: NDArray[Any]) -> Floats:
    """Give the squared lengths of complex numbers."""
    lengths: Floats = np.square(np.abs(values))
    return lengths


def bell(squares: Floats) -> Floats:
    """Give the Gaussian of squared deviations. It stops short of denormal numbers, which are slow."""
    heights: Floats = np.exp(-0.5 * np.minimum(squares, 40))
    return heights


def extents(positions: NDArray[Any]) -> Floats:
    """Give how far each place lies in each of twelve directions. The greatest in each direction outline a print."""
    reaches: Floats = (positions[..., None, :] * _COMPASS).real
    return reaches
