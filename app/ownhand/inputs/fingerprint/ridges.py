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
_PERIODS = (5.0, 15.0)
"""The range in which this finger's is sought."""
_BAND = 0.45
"""Spread of the log of the frequencies that are kept. Wider suits more fingers, and lets in more noise."""
_DIRECTIONS = 12
_FAN = 0.3
"""Spread, in radians, of the directions kept around the local one. Narrower bridges longer gaps, and bends minutiae."""
_FLOW_REACH = 7.0
_WIDE_FLOW_REACH = 20.0
"""Ridge direction is averaged over few pixels, to follow the core, and over many, to cross creases."""
_FAINTEST = 0.15
"""Ridges weaker than this share of the print's strongest are background, such as the last finger's residue."""
_FLAT = 0.01
"""A patch wider than a ridge whose grey levels span less than this is padding, or the sensor's frame."""
_CLEAR = 0.4
_LEGIBLE = 0.16
"""Clarity that some of the print must have, and that all of it must. Higher refuses more smudges and dry fingers."""
_LEAST_CLEAR_AREA = 40 * 40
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
    """The share of the local contrast that lies in those ridges."""


def find_ridges(grey: Floats) -> Ridges:
    """Filter each place along its own ridge direction."""
    even, has_contrast = _evened(grey)
    bands = _by_direction(even)
    flow = _flow(bands.sum(axis=0))
    drawn = _along(bands, flow)

    strength = _local_mean(drawn**2, _PERIOD)
    clarity = has_contrast * strength / (_local_mean(even**2, _PERIOD) + 1e-6)
    depth = _enlarged(_depth(clarity), grey.shape)
    drawn /= _enlarged(np.sqrt(strength) + 1e-3, grey.shape)
    # Few grey levels make a small file, and the extractor's binding copies its input a byte at a time.
    picture = 128 + 32 * np.where(depth > 0, 2.5 * drawn, 0).clip(-3, 3).round()
    return Ridges(picture.astype(np.uint8), flow, depth, _enlarged(clarity, grey.shape))


def _evened(grey: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """Take out brightness and contrast, ignoring flat areas, whose edge would pass for a ridge."""
    is_flat = ndimage.morphological_gradient(grey, size=(11, 11)) < _FLAT
    shown = (~ndimage.maximum_filter(is_flat, 15)).astype(np.float32)
    brightness = ndimage.gaussian_filter(grey * shown, _PERIOD / 2) / (
        ndimage.gaussian_filter(shown, _PERIOD / 2) + 1e-6
    )
    detail = (grey - brightness) * shown
    contrast = np.sqrt(_local_mean(detail**2, _PERIOD * 0.7))
    faint = _FAINTEST * float(np.quantile(contrast, 0.98)) + 1e-4
    return detail / _enlarged(contrast + faint, grey.shape), (contrast > faint) & (_local_mean(shown, 1) > 0.5)


def _by_direction(image: Floats) -> Floats:
    """Split the frequencies near that of this finger's ridges into one image for each ridge direction."""
    shape = [fft.next_fast_len(side + 16, real=True) for side in image.shape]
    waves = (fft.rfftfreq(shape[1]) - 1j * fft.fftfreq(shape[0])[:, None]).astype(np.complex64)
    spectrum = fft.rfft2(image, shape)
    pitch = np.log(np.abs(waves) + 1e-6)
    power = np.abs(spectrum) ** 2 * ((pitch < -np.log(_PERIODS[0])) & (pitch > -np.log(_PERIODS[1]))) + 1e-9
    spectrum *= np.exp(-0.5 * np.minimum(((pitch - np.average(pitch, weights=power)) / _BAND) ** 2, 40))
    doubled = 2 * np.angle(waves) + np.pi  # A wave runs across its ridges.
    bands = np.empty((_DIRECTIONS, *image.shape), np.float32)
    for index in range(_DIRECTIONS):
        fan = np.exp((np.cos(doubled - 2 * np.pi * index / _DIRECTIONS) - 1) / (2 * _FAN) ** 2)
        bands[index] = fft.irfft2(spectrum * fan, shape)[: image.shape[0], : image.shape[1]]
    return bands


def _flow(image: Floats) -> Floats:
    """Average the gradients with their angles doubled, so that the two sides of a ridge agree."""
    normals = np.gradient(image, axis=1) - 1j * np.gradient(image, axis=0)
    doubled = -np.square(normals)
    mean = _local_mean(doubled, _FLOW_REACH) + _local_mean(doubled, _WIDE_FLOW_REACH)
    return np.asarray(np.arctan2(_enlarged(mean.imag, image.shape), _enlarged(mean.real, image.shape)) / 2, np.float32)


def _along(bands: Floats, flow: Floats) -> Floats:
    """Blend, at each pixel, the two bands nearest to its ridge direction."""
    position = flow[None] * (_DIRECTIONS / np.pi)
    below = np.floor(position)
    first, second = (np.take_along_axis(bands, (below.astype(int) + step) % _DIRECTIONS, 0) for step in (0, 1))
    blend: Floats = (first + (position - below) * (second - first))[0]
    return blend


def _depth(clarity: Floats) -> Floats:
    """Take the legible patches that hold enough clear ridges for the print, with their gaps and holes filled."""
    patches, _ = ndimage.label(ndimage.binary_opening(clarity > _LEGIBLE, iterations=2))
    clear_areas = np.bincount(patches[clarity > _CLEAR], minlength=2)[1:] * _STEP**2
    if clear_areas.max() < _LEAST_CLEAR_AREA:
        raise PoorPrint("The image has no clear ridges: it is smudged, not a fingerprint, or at another dpi.")
    inside = np.isin(patches, 1 + np.flatnonzero(clear_areas > clear_areas.max() / 8))
    gap = 4
    inside = ndimage.binary_fill_holes(ndimage.binary_closing(np.pad(inside, gap), iterations=gap))
    return (ndimage.distance_transform_edt(inside)[gap:-gap, gap:-gap] * _STEP).astype(np.float32)


def _local_mean(image: NDArray[Any], reach: float) -> NDArray[Any]:
    """Blur and shrink."""
    padded = np.pad(image, [(0, -side % _STEP) for side in image.shape], mode="edge")
    shrunk = sum(padded[row::_STEP, column::_STEP] for row in range(_STEP) for column in range(_STEP))
    return ndimage.gaussian_filter(np.asarray(shrunk) / _STEP**2, reach / _STEP)


def _enlarged(small: NDArray[Any], shape: tuple[int, ...]) -> Floats:
    """Undo the shrinking of `_local_mean`."""
    blocks = small.astype(np.float32).repeat(_STEP, 0).repeat(_STEP, 1)
    return ndimage.uniform_filter(blocks, _STEP + 1)[: shape[0], : shape[1]]
