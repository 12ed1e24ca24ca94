"""The rows that a user's network is trained and calibrated on."""

from collections.abc import Sequence

import numpy as np

from ownhand.inputs.base import Examples, Floats, Observation, Others
from ownhand.inputs.fingerprint.encoder import SHORTCUT, FingerprintEncoder, summarise
from ownhand.inputs.fingerprint.synthetic import mirrored, press_again

_POSITIVES = 48
_NEGATIVES = 64
_STRANGERS = 320
"""Each row costs a comparison. More strangers steady the threshold from one user to the next."""


def draw_examples(
    encoder: FingerprintEncoder, references: Sequence[Observation], others: Others, rng: np.random.Generator
) -> Examples:
    """Calibrate on everyone's real prints, and make up the numbers with invented fingers."""
    real = [observation for person in others for observation in person]
    return Examples(
        positives=_positives(encoder, references, rng),
        negatives=encoder.encode(_invented(references, real, _NEGATIVES, rng)),
        strangers=encoder.encode(real + _invented(references, real, _STRANGERS - len(real), rng)),
        people=len(others),
        shortcut=SHORTCUT,
    )


def _invented(
    references: Sequence[Observation], real: Sequence[Observation], count: int, rng: np.random.Generator
) -> list[Observation]:
    """Mirror the user's prints and other people's in turn. The user's make the harder strangers: their flow is alike."""
    pools = [pool for pool in (references, real) if pool]
    sources = (pools[i % len(pools)] for i in range(count))
    return [press_again(mirrored(pool[rng.integers(len(pool))]), rng) for pool in sources]


def _positives(encoder: FingerprintEncoder, references: Sequence[Observation], rng: np.random.Generator) -> Floats:
    """Press each reference again. And since a print matches itself perfectly, try it against the others alone."""
    count = len(references)
    pressed = encoder.encode([press_again(references[i % count], rng) for i in range(_POSITIVES)])
    if count == 1:
        return pressed
    left_out = encoder.evidence(references)[~np.eye(count, dtype=bool)].reshape(count, -1)
    return np.vstack([pressed, summarise(left_out).repeat(_POSITIVES // count // 2, axis=0)])
