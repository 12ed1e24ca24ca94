"""From an image file to its minutiae, which NIST's MINDTCT finds in the redrawn ridges."""

import io
from functools import cache
from typing import Any

import nbis  # type: ignore[import-untyped]
import numpy as np
from PIL import Image

from ownhand.inputs.base import Floats, Observation
from ownhand.inputs.fingerprint.errors import PoorPrint
from ownhand.inputs.fingerprint.images import read_image
from ownhand.inputs.fingerprint.minutiae import observe
from ownhand.inputs.fingerprint.ridges import Ridges, find_ridges

_LEAST_DEPTH = 8
"""Pixels. Every ridge ends at the edge of the print, and those endings say nothing of the finger."""


def extract_minutiae(content: bytes, dpi: float | None) -> Observation:
    """Find the minutiae that lie well inside the print."""
    ridges = find_ridges(read_image(content, dpi))
    x, y, rough_angle = _detect(ridges)
    at = y.astype(int), x.astype(int)
    # MINDTCT's angles step by 11 degrees. The flow is finer, and lacks only the sense.
    angle = ridges.flow[at] + np.pi * (np.cos(ridges.flow[at] - rough_angle) < 0)
    inside = ridges.depth[at] >= _LEAST_DEPTH
    clarity = ridges.clarity[at][inside]
    return observe(x[inside], y[inside], angle[inside], clarity, clarity.clip(0.2, 0.8))


def _detect(ridges: Ridges) -> Floats:
    """Give a row each of x, y and angle."""
    file = io.BytesIO()
    Image.fromarray(ridges.picture).save(file, "PNG", compress_level=1)
    try:
        found = _mindtct().extract_minutiae(file.getvalue()).get()
    except nbis.NbisError as error:
        raise PoorPrint("No minutiae could be found in the image.") from error
    return np.array([(m.x(), m.y(), np.radians(m.angle())) for m in found], np.float32).reshape(-1, 3).T


def new_mindtct() -> Any:
    """Make NIST's extractor, with none of the binding's own checks of quality."""
    settings = nbis.NbisExtractorSettings(
        min_quality=0.0, get_center=False, check_fingerprint=False, compute_nfiq2=False, ppi=None
    )
    return nbis.new_nbis_extractor(settings)


_mindtct = cache(new_mindtct)  # making it takes ten times as long as using it
