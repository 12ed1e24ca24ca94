"""NIST's fingerprint matcher, Bozorth3, on the minutiae that its own extractor finds."""

import io
import struct
from typing import Any

import nbis  # type: ignore[import-untyped]
import numpy as np
from PIL import Image

from ownhand.inputs.fingerprint.minutiae import Minutiae
from ownhand.inputs.fingerprint.reading.images import read_image
from ownhand.inputs.fingerprint.reading.records import read_record
from ownhand.inputs.fingerprint.reading.values import decoded
from ownhand.inputs.offline import Comparator


class Bozorth3(Comparator):
    name = "Bozorth3"

    def __init__(self) -> None:
        self._nbis = new_mindtct()

    def compare(self, probe: Any, reference: Any) -> float:
        return float(probe.compare(reference))

    def prepare(self, value: Any) -> Any:
        try:
            if "record" in value:
                return self._nbis.load_iso_19794_2_2005(_binding_record(decoded(value["record"])))
            grey = read_image(decoded(value["image"]), value.get("dpi"))
            file = io.BytesIO()
            Image.fromarray((255 * grey).round().astype(np.uint8)).save(file, "PNG", compress_level=0)
            return self._nbis.extract_minutiae(file.getvalue())
        except (ValueError, TypeError, nbis.NbisError):
            return None


def new_mindtct() -> Any:
    """Make NIST's extractor, with none of the binding's own checks of quality."""
    settings = nbis.NbisExtractorSettings(
        min_quality=0.0, get_center=False, check_fingerprint=False, compute_nfiq2=False, ppi=None
    )
    return nbis.new_nbis_extractor(settings)


def _binding_record(record: bytes) -> bytes:
    """Rewrite a record in the binding's dialect of ISO 19794-2, whose header is two bytes short."""
    minutiae = Minutiae.of(read_record(record))
    minutiae = minutiae.take(np.argsort(minutiae.positions))  # Bozorth3 expects them from left to right
    positions, directions = minutiae.positions, minutiae.directions
    x, y = (
        np.clip(np.round(along - along.min()), 0, 0x3FFF).astype(int) for along in (positions.real, -positions.imag)
    )
    angles = np.round(np.angle(directions) * 128 / np.pi).astype(int) % 256
    ridge_ending, quality = 0x4000, 60
    body = b"".join(struct.pack(">HHBB", ridge_ending | a, b, c, quality) for a, b, c in zip(x, y, angles, strict=True))
    return struct.pack(">8sI2xHH7xB", b"FMR\0 20\0", 26 + len(body), x.max() + 1, y.max() + 1, len(x)) + body
