"""The rows that a user's network is trained and calibrated on."""

from collections.abc import Sequence

import numpy as np

from ownhand.inputs.base import Examples, Floats, Observation, Others
from ownhand.inputs.fingerprint.comparison import SAME_FINGER
from ownhand.inputs.fingerprint.encoder import SHORTCUT, FingerprintEncoder, summarise
from ownhand.inputs.fingerprint.synthetic import mirrored, press_again

_POSITIVES = 32
_NEGATIVES = 48
_INVENTED_STRANGERS = 96
"""Each costs a comparison. More steady the threshold from one user to the next."""
_LUCK = 0.8
"""A stranger's chance of this much more evidence falls by a factor of e. More makes every threshold stricter."""
_DRAWS = 16
_COINCIDENCE = 3.0
"""The most evidence that an invented stranger counts for. A print that happens to be a little symmetric resembles
its mirror image in press after press, which would pass for a long tail."""


def draw_examples(
    encoder: FingerprintEncoder, references: Sequence[Observation], others: Others, rng: np.random.Generator
) -> Examples:
    """Train against invented fingers. Calibrate on other invented ones, and on everyone's real prints."""
    real = [observation for person in others for observation in person]
    negatives = _invented(references, real, _NEGATIVES, rng)
    invented = encoder.evidence(_invented(references, real, _INVENTED_STRANGERS, rng)).clip(max=_COINCIDENCE)
    # The same finger under another user id is no stranger, and would push the threshold out of its owner's reach.
    people = [evidence for evidence in map(encoder.evidence, others) if evidence.max() < SAME_FINGER]
    return Examples(
        positives=_positives(encoder, references, rng),
        negatives=_with_luck(encoder.evidence(negatives), rng),
        strangers=_with_luck(np.vstack([invented, *people]), rng),
        people=len(people),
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


def _invented(
    references: Sequence[Observation], real: Sequence[Observation], count: int, rng: np.random.Generator
) -> list[Observation]:
    """Mirror the user's prints and other people's in turn. The user's own ridge flow makes the harder stranger."""
    pools = [pool for pool in (references, real) if pool]
    sources = (pools[i % len(pools)] for i in range(count))
    return [press_again(mirrored(pool[int(rng.integers(len(pool)))]), rng) for pool in sources]


def _with_luck(evidence: Floats, rng: np.random.Generator) -> Floats:
    """Give each stranger many tries, some lucky.

    A hundred strangers rarely include one who has a few minutiae in common with the user, and the threshold is set
    for one in a thousand. Evidence is a log-likelihood ratio, so that tail is exponential, at one rate for every user.
    """
    tries = evidence.repeat(_DRAWS, axis=0)
    luck = rng.laplace(0, _LUCK, (len(tries), 1)) + rng.laplace(0, _LUCK / 2, tries.shape)
    return summarise(tries + luck.astype(np.float32))
