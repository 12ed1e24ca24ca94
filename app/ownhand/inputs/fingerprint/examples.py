"""The rows that a user's network is trained and calibrated on."""

from collections.abc import Sequence

import numpy as np

from ownhand.inputs.base import Examples, Floats, Observation, Others
from ownhand.inputs.fingerprint.encoder import SHORTCUT, FingerprintEncoder, summarise
from ownhand.inputs.fingerprint.synthetic import look_alike, press_again

_POSITIVES = 48
_NEGATIVES = 64
_STRANGERS = 320
"""Each row costs a comparison. More strangers steady the threshold from one user to the next."""


def draw_examples(
    encoder: FingerprintEncoder, references: Sequence[Observation], others: Others, rng: np.random.Generator
) -> Examples:
    """Calibrate on everyone's real prints, and make up the numbers with invented fingers."""
    real = [observation for person in others for observation in person]
    sources = [*references, *real]
    invented = [look_alike(sources[i % len(sources)], rng) for i in range(_NEGATIVES + max(0, _STRANGERS - len(real)))]
    return Examples(
        positives=_positives(encoder, references, rng),
        negatives=encoder.encode(invented[:_NEGATIVES]),
        strangers=encoder.encode(real + invented[_NEGATIVES:]),
        people=len(others),
        shortcut=SHORTCUT,
    )


def _positives(encoder: FingerprintEncoder, references: Sequence[Observation], rng: np.random.Generator) -> Floats:
    """Press each reference again. And since a print matches itself perfectly, try it against the others alone."""
    count = len(references)
    pressed = encoder.encode([press_again(references[i % count], rng) for i in range(_POSITIVES)])
    if count == 1:
        return pressed
    left_out = encoder.evidence(references)[~np.eye(count, dtype=bool)].reshape(count, -1)
    return np.vstack([pressed, summarise(left_out).repeat(_POSITIVES // count // 2, axis=0)])
