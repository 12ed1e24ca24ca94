"""Recognising a copy of a signature that was moved, scaled, rotated, resampled, trimmed or played at another speed."""

from itertools import product
from typing import Any

import numpy as np
import scipy  # its submodules load at first use, which keeps start-up quick
from numpy.typing import NDArray

from ownhand.inputs.base import Observation
from ownhand.inputs.signature import parameters
from ownhand.inputs.signature.paths import (
    KEPT_POINTS,
    Path,
    at,
    clock_of,
    on_principal_axis,
    spaced,
    standardised,
    unpack,
)

_EVERY = 4
OUTLINE_TYPE = np.dtype((np.float16, (2, 2 * (KEPT_POINTS // _EVERY))))
_SLIDES = np.cos(np.outer(np.arange(5), np.linspace(0, np.pi, KEPT_POINTS // _EVERY)))
"""Slow shifts along the path. Resampling causes them, by cutting corners and the ends of strokes."""
_LAST = KEPT_POINTS // _EVERY - 1
_CUTS = _LAST * np.array([np.linspace(a, 1 - b, _LAST + 1) for a, b in product(parameters.CUT_ENDS, repeat=2)])
"""Places along an outline that has lost a little of its start and its end."""


def outline(observation: Observation) -> NDArray[np.float16]:
    """Give two views: at even times, which survives resampling, and at even lengths, which survives retiming."""
    path, clock = unpack(observation)[0], clock_of(observation)
    by_time = np.interp(np.linspace(0, clock[-1], KEPT_POINTS), clock, path)
    return np.array([_view(by_time), _by_length(path)]).view(np.float64).astype(np.float16)


def _by_length(path: Path) -> Path:
    return _view(at(path, spaced(path, KEPT_POINTS, by_length=1)))


def _view(path: Path) -> Path:
    """Smooth the path and thin it out."""
    return _whitened(scipy.ndimage.gaussian_filter1d(path, _EVERY / 2, mode="nearest")[_EVERY // 2 :: _EVERY])


def _whitened(path: Path) -> Path:
    """Make it as tall as it is wide. Beside the width of a long signature, honest repeats differ little."""
    along = on_principal_axis(path)
    return standardised(standardised(along.real) + 1j * standardised(along.imag))


def is_too_simple(observation: Observation) -> bool:
    """Tell an arc or a single loop. Any two of those are one drawing, so every repeat would look like a copy."""
    by_length = _by_length(unpack(observation)[0]).view(np.float64).reshape(-1, 2)
    detail = scipy.fft.dct(by_length, axis=0, norm="ortho")[parameters.SIMPLE_TERMS :]
    return bool(np.sqrt((detail**2).sum() / len(by_length)) < parameters.LEAST_DETAIL)


def is_same_drawing(trace: NDArray[Any], earlier: NDArray[Any]) -> bool:
    distances = (_least_distance(view, _trimmed(earlier[:, at])) for at, view in enumerate(trace))
    return min(distances) < parameters.COPY_DISTANCE


def _trimmed(views: NDArray[Any]) -> NDArray[np.float64]:
    """Give each view with each of the cuts."""
    paths, before = views.astype(np.float64).view(np.complex128), np.minimum(_CUTS.astype(np.intp), _LAST - 1)
    cut = paths[:, before] + (_CUTS - before) * np.diff(paths)[:, before]
    return np.ascontiguousarray(cut.reshape(-1, _LAST + 1)).view(np.float64)


def _least_distance(view: NDArray[Any], others: NDArray[Any]) -> float:
    """Fit the view to each other one by any affine map and slow shifts, and give the least root mean square left."""
    path = view.astype(np.float64).view(np.complex128)
    affine = np.array([path, path.conj(), np.ones(len(path))])
    basis = np.linalg.qr(np.vstack([affine, 1j * affine, _SLIDES * np.gradient(path)]).view(np.float64).T).Q
    fitted = others @ basis
    return float(np.sqrt(max((np.vecdot(others, others) - np.vecdot(fitted, fitted)).min(), 0) / len(path)))
