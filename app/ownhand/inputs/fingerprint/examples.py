"""The rows that a user's network is trained and calibrated on."""

from collections.abc import Sequence

import numpy as np

from ownhand.inputs.base import Examples, Floats, Observation, Others
from ownhand.inputs.fingerprint.encoder import FEATURES, FingerprintEncoder, scaled
from ownhand.inputs.fingerprint.minutiae import FEWEST, Minutiae, Points
from ownhand.inputs.fingerprint.parameters import (
    DIRECTION_ERROR,
    EXAMPLES,
    IMPOSTOR_TAIL,
    NEIGHBOURHOOD,
    POSITION_ERROR,
    RATE_SCALE,
    SAME_FINGER,
    STRAIN,
)


def draw_examples(
    encoder: FingerprintEncoder, references: Sequence[Observation], others: Others, rng: np.random.Generator
) -> Examples:
    """Train on the user's own prints against their mirror images. Other people can only make the threshold stricter.

    A print matches itself perfectly, so each is compared with the user's other prints, in parts of all sizes. A user
    with one print has only simulated presses of it. Negatives leave out the same reference, to be comparable.
    """
    positives, negatives, whole, tiny = [], [], [], []
    for turn in range(EXAMPLES):
        source = Minutiae.of(references[turn % len(references)])
        left_out = turn % len(references) if len(references) > 1 else None
        # Half are degraded, since enrolled prints are too much alike to show how a poor one differs from a stranger's.
        is_degraded = left_out is None or turn >= EXAMPLES // 2
        genuine = _pressed_again(source, rng) if is_degraded else source
        size = int(rng.integers(FEWEST, len(source.positions) + 1))
        positives.append(encoder.features(_part(genuine, size, rng), left_out))
        negatives.append(encoder.features(_part(_other_finger(source, rng), size, rng), left_out))
        whole.append(encoder.features(_part(_other_finger(source, rng), (size + len(source.positions)) // 2, rng)))
        # A few minutiae fit somewhere on any finger and contradict little, and an impostor may choose to send few.
        tiny.append(encoder.features(_part(_other_finger(source, rng), FEWEST, rng)))
    impostors = _stricter(np.array(whole), np.array(tiny))
    # A mirror image that matches outright shows that the print is symmetric, and says nothing of strangers.
    impostors = impostors[impostors[:, 0] <= max(SAME_FINGER, float(np.median(impostors[:, 0])))]
    people = [np.array([encoder.features(one) for one in person]) for person in others]
    if people := [rows for rows in people if rows[:, 0].max() < 2 * SAME_FINGER]:
        impostors = _stricter(impostors, np.vstack(people))
    return Examples(
        positives=scaled(np.array(positives)),
        negatives=scaled(np.array(negatives)),
        strangers=scaled(_with_tail(impostors, rng)),
        people=len(people),
        shortcut=np.eye(FEATURES, dtype=np.float32)[0],
        rate_scale=RATE_SCALE,
    )


def _part(minutiae: Minutiae, size: int, rng: np.random.Generator) -> Observation:
    """Keep so many minutiae nearest to a random place, as a careless press does."""
    nearest = np.abs(minutiae.positions - NEIGHBOURHOOD * _noise(rng, 1)).argsort()
    return minutiae.take(nearest[:size]).observation()


def _pressed_again(minutiae: Minutiae, rng: np.random.Generator) -> Minutiae:
    """Stretch the skin, misplace every minutia a little, and swap up to half of them for false ones."""
    positions, directions, reliability = minutiae
    count = len(positions)
    is_false = rng.random(count) < rng.random() / 2
    positions = positions + _noise(rng, count) * np.where(is_false, NEIGHBOURHOOD, POSITION_ERROR) / 2
    positions += STRAIN / 2 * _noise(rng, 1) * positions.conj()
    return Minutiae(positions, directions * np.exp(1j * rng.normal(0, DIRECTION_ERROR / 2, count)), reliability)


def _other_finger(minutiae: Minutiae, rng: np.random.Generator) -> Minutiae:
    """A mirror image is like a real print in every statistic, and no rotation turns it into its source."""
    return _pressed_again(Minutiae(minutiae.positions.conj(), minutiae.directions.conj(), minutiae.reliability), rng)


def _stricter(first: Floats, second: Floats) -> Floats:
    """At each quantile of the evidence, take the impostor of either group who has more."""
    ranks = ((np.arange(len(first)) + 0.5) * len(second) / len(first)).astype(int)
    first, second = first[first[:, 0].argsort()], second[second[:, 0].argsort()[ranks]]
    return np.where(second[:, :1] > first[:, :1], second, first)


def _with_tail(impostors: Floats, rng: np.random.Generator) -> Floats:
    """Repeat each impostor with Laplace noise on the evidence.

    So few impostors rarely include one who shares several minutiae with the user, and the threshold is set for one in
    a thousand. Evidence is a log-likelihood ratio, so that tail is exponential, at one rate for every user.
    """
    tries = impostors.repeat(EXAMPLES, axis=0)
    return tries + rng.laplace(0, IMPOSTOR_TAIL, (len(tries), 1)).astype(np.float32)


def _noise(rng: np.random.Generator, count: int) -> Points:
    return rng.standard_normal(2 * count, np.float32).view(np.complex64)
