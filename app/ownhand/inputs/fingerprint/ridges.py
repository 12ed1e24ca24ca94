"""Find the ridges in an image, and redraw them without the noise, creases and pores that make false minutiae."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from ownhand.inputs.base import Floats
from ownhand.inputs.fingerprint.errors import PoorPrint

_PERIOD = 9.0
"""Pixels from ridge to ridge on a usual finger."""
_BAND = 0.45
"""Spread of the log of the frequencies that are kept. Wider suits more fingers, and lets in more noise."""
_DIRECTIONS = 12
_FAN = 0.3
"""Spread, in radians, of the directions kept around the local one. Narrower bridges longer gaps, and bends minutiae."""
_FLOW_REACH = 8.0
"""Pixels over which ridge direction is averaged. More survives creases, and blurs the core."""
_FAINTEST = 0.15
"""Ridges weaker than this share of the print's strongest are background, such as the last finger's residue."""
_LEAST_CLARITY = 0.24
"""The share of local contrast that must run along ridges. Higher refuses more smudges, and more dry fingers."""
_LEAST_AREA = 80 * 80
_STEP = 4
"""Maps that vary slowly are worked out on every fourth pixel."""


@dataclass(frozen=True, slots=True)
class Ridges:
    """Maps of the image's size."""

    picture: NDArray[np.uint8]
    flow: Floats
    """The ridges' direction in radians, counter-clockwise, up to a half turn."""
    depth: Floats
    """Pixels to the edge of the print."""
    clarity: Floats


def find_ridges(grey: Floats) -> Ridges:
    """Filter each place along its own ridge direction."""
    detail = grey - ndimage.gaussian_filter(grey, _PERIOD / 2)
    contrast = np.sqrt(_local_mean(detail**2, _PERIOD * 0.7))
    even = detail / _enlarged(contrast + _FAINTEST * np.quantile(contrast, 0.95) + 1e-6, grey.shape)
    bands = _by_direction(even)
    flow = _flow(bands.sum(axis=0))
    drawn = _along(bands, flow)

    strength = _local_mean(drawn**2, _PERIOD)
    clarity = strength / (_local_mean(even**2, _PERIOD) + 1e-6)
    is_clear = (clarity > _LEAST_CLARITY) & (contrast > _FAINTEST * np.quantile(contrast, 0.95))
    depth = _enlarged(_depth(is_clear), grey.shape)
    drawn /= _enlarged(np.sqrt(strength) + 1e-3, grey.shape)
    picture = np.where(depth > 0, 128 + 80 * drawn, 128).clip(0, 255).astype(np.uint8)
    return Ridges(picture, flow, depth, _enlarged(clarity, grey.shape))


def _by_direction(image: Floats) -> Floats:
    """Split the ridge frequencies into one image for each ridge direction."""
    shape = [fft.next_fast_len(side + 16, real=True) for side in image.shape]
    waves = (fft.rfftfreq(shape[1]) - 1j * fft.fftfreq(shape[0])[:, None]).astype(np.complex64)
    spectrum = fft.rfft2(image, shape) * np.exp(-0.5 * (np.log(np.abs(waves) * _PERIOD + 1e-6) / _BAND) ** 2)
    doubled = 2 * np.angle(waves) + np.pi  # A wave runs across its ridges.
    bands = np.empty((_DIRECTIONS, *image.shape), np.float32)
    for index in range(_DIRECTIONS):
        fan = np.exp((np.cos(doubled - 2 * np.pi * index / _DIRECTIONS) - 1) / (2 * _FAN) ** 2)
        bands[index] = fft.irfft2(spectrum * fan, shape)[: image.shape[0], : image.shape[1]]
    return bands


def _flow(image: Floats) -> Floats:
    """Average the gradients with their angles doubled, so that the two sides of a ridge agree."""
    down, across = np.gradient(image)
    doubled = _local_mean(-((across - 1j * down) ** 2), _FLOW_REACH)
    flow: Floats = np.arctan2(_enlarged(doubled.imag, image.shape), _enlarged(doubled.real, image.shape)) / 2
    return flow


def _along(bands: Floats, flow: Floats) -> Floats:
    """Blend, at each pixel, the two bands nearest to its ridge direction."""
    position = flow[None] * (_DIRECTIONS / np.pi)
    below = np.floor(position)
    first, second = (np.take_along_axis(bands, (below.astype(int) + step) % _DIRECTIONS, 0) for step in (0, 1))
    blend: Floats = (first + (position - below) * (second - first))[0]
    return blend


def _depth(is_clear: NDArray[np.bool_]) -> Floats:
    """Take the largest patch of clear ridges for the print, with its holes filled."""
    patches, _ = ndimage.label(ndimage.binary_opening(is_clear, iterations=2))
    areas = np.bincount(patches.ravel(), minlength=2)[1:] * _STEP**2
    if areas.max() < _LEAST_AREA:
        raise PoorPrint("The image has no clear ridges: it is smudged, not a fingerprint, or at another dpi.")
    inside = ndimage.binary_closing(
        np.pad(np.isin(patches, 1 + np.flatnonzero(areas > areas.max() / 8)), 4), iterations=4
    )
    depth = ndimage.distance_transform_edt(ndimage.binary_fill_holes(inside))[4:-4, 4:-4]
    return (depth * _STEP).astype(np.float32)


def _local_mean(image: NDArray[Any], reach: float) -> NDArray[Any]:
    """Blur and shrink."""
    padded = np.pad(image, [(0, -side % _STEP) for side in image.shape], mode="edge")
    shrunk = sum(padded[row::_STEP, column::_STEP] for row in range(_STEP) for column in range(_STEP))
    return ndimage.gaussian_filter(np.asarray(shrunk) / _STEP**2, reach / _STEP)


def _enlarged(small: NDArray[Any], shape: tuple[int, ...]) -> Floats:
    """Undo the shrinking of `_local_mean`."""
    blocks = small.astype(np.float32).repeat(_STEP, 0).repeat(_STEP, 1)
    return ndimage.uniform_filter(blocks, _STEP + 1)[: shape[0], : shape[1]]
