"""What is assumed of people's touch before any is seen. Touch is [rows, fields, keys], in the user's own noise."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ownhand.inputs.base import Floats
from ownhand.inputs.keystroke import parameters
from ownhand.inputs.keystroke.parameters import TOUCH_PERSONAL, TYPISTS
from ownhand.inputs.keystroke.prior import views
from ownhand.inputs.keystroke.touch.scale import Scale, noise_of
from ownhand.inputs.variation.owner import average
from ownhand.inputs.variation.population import Prior
from ownhand.inputs.variation.sample import Sample

_UNIT = np.float32(0.2)  # about a timing's noise, so that all columns of a row are of one size


def joined(timings: Floats, touch: Floats) -> Floats:
    """Give rows of the timings, and then of each field on every key."""
    return np.hstack([timings, _UNIT * touch.reshape(len(touch), -1)], dtype=np.float32)


def touch_views(rows: Floats, keys: int) -> Floats:
    """Add the views of the timings, the mean hold, and each field's change from one tap to the next."""
    timings, touch = np.hsplit(rows, [2 * keys - 1])
    steps = np.diff(touch.reshape(len(rows), -1, keys)).reshape(len(rows), -1)
    return np.hstack([views(np.maximum(timings, 0)), timings[:, :keys].mean(axis=1, keepdims=True), touch, steps])


def with_touch(rhythm: Prior, own: Floats, scale: Scale, rng: np.random.Generator) -> Prior:
    """Add touch to a prior on timings. It rests on the user's own taps, so no company can widen it."""
    samples, fields, keys = own.shape
    user = average(own, np.ones((samples, 1, 1), np.float32), np.zeros((fields, keys), np.float32))
    level = user.mean(axis=1, keepdims=True)
    pattern = user - level
    pattern *= TOUCH_PERSONAL / np.maximum(pattern.std(axis=1, keepdims=True), TOUCH_PERSONAL)
    # People aim at a key's centre, so the average one lies that way from the user. Pressure has no such landmark.
    to_centre = np.clip(scale.key_centre() - level, -TOUCH_PERSONAL, TOUCH_PERSONAL)
    to_average = np.nan_to_num(to_centre) - pattern
    mixing = _mixing(own)

    def normal(count: int, columns: int) -> Floats:
        return np.asarray(mixing @ rng.standard_normal((count, fields, columns), np.float32))

    def noise(count: int) -> Floats:
        return normal(count, keys) + parameters.TOUCH_BY_TYPING * normal(count, 1)

    def differences(count: int) -> Floats:
        """Draw a level, a value for each key, and a share of the user's pattern, each with a spread of one."""
        by_key = normal(count, parameters.INDEPENDENT_KEYS)[:, :, np.arange(keys) % parameters.INDEPENDENT_KEYS]
        return np.asarray(normal(count, 1) + by_key + normal(count, 1) * pattern)

    def unchanged(pool: Floats | None) -> Floats | None:
        return None if pool is None else joined(pool, np.zeros((len(pool), fields, keys), np.float32))

    count, impostors = len(rhythm.within), len(rhythm.impostors)
    # If the user's taps show little but noise, the device may measure nothing else, and then impostors tap alike.
    shown = max(float(np.mean(to_average**2)) - 1 / samples, 0) ** 0.5
    distances = min(shown / parameters.TOUCH_SHOWN, 1) * np.exp(
        TYPISTS.likeness[1] * rng.standard_normal((impostors, 1, 1), np.float32)
    )
    distances *= min(parameters.INDEPENDENT_KEYS / user.size, 1) ** (parameters.PATTERN_POWER / 2)  # as in a long text
    # Impostors lie only halfway to the average, since everybody may miss a key in the same direction.
    means = user + parameters.TOUCH_IMPOSTOR_DISTANCE * distances * (to_average / 2 + differences(impostors))
    return replace(
        rhythm,
        centre=joined(rhythm.centre[None], (user + to_average)[None])[0],
        within=joined(rhythm.within, noise(count)),
        between=joined(rhythm.between, differences(count)),
        impostors=joined(rhythm.impostors, means + noise(impostors)),
        fades=False,
        drift=rhythm.drift / 2,  # the prior's people differ more in touch, and a user doesn't change more for that
        impostor_weight=parameters.TOUCH_IMPOSTOR_WEIGHT,
        owner_change=unchanged(rhythm.owner_change),
        stranger_change=unchanged(rhythm.stranger_change),
        expand=partial(touch_views, keys=keys),
    )


def touch_mismatch(own: Floats, company: Sequence[Floats]) -> float:
    """Give over 1 for company of another sort: other units make a field noisier, and other devices move it."""
    people = [taps.mT.reshape(-1, own.shape[1]) for taps in (own, *company)]
    levels = Sample(people, np.zeros(own.shape[1], np.float32)).means
    middle = np.median(levels[1:], axis=0)
    spread = np.maximum(1.5 * np.median(np.abs(levels[1:] - middle), axis=0), 1 / 2)
    noise = np.median([noise_of(taps[-10:].astype(np.float64)) for taps in company], axis=0).max()
    by_level = (np.abs(levels[0] - middle) / spread).max() / parameters.MISMATCHED_TOUCH_LEVEL
    return float(max(by_level, np.log(max(noise, 1)) / np.log(parameters.MISMATCHED_TOUCH_NOISE)))


def _mixing(own: Floats) -> Floats:
    """Give the Cholesky factor of the fields' correlation. Many phones derive pressure from size, which counts once."""
    steps = np.nan_to_num(np.tanh(np.diff(own, axis=0) / 3)).mT.reshape(-1, own.shape[1])
    covariance = steps.T @ steps + np.eye(own.shape[1])
    spreads = np.sqrt(covariance.diagonal())
    return np.linalg.cholesky(covariance / np.outer(spreads, spreads)).astype(np.float32)
