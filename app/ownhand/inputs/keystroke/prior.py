"""What is assumed of the typists of a text before any is seen.

A typing is a row of its holds and then its gaps from down to down, each as asinh(ms / KNEE_MS).
"""

from dataclasses import dataclass

import numpy as np

from ownhand.inputs.base import Floats
from ownhand.inputs.keystroke import parameters
from ownhand.inputs.keystroke.parameters import TAPPERS, TYPISTS
from ownhand.inputs.keystroke.taps import LATEST
from ownhand.inputs.variation.habits import find_habits
from ownhand.inputs.variation.owner import average, recency
from ownhand.inputs.variation.population import Prior, pool_size


def views(rows: Floats) -> Floats:
    """Add the times from up to down. They follow from the rest, but a miss is often plainest in them."""
    keys, times = (rows.shape[1] + 1) // 2, np.sinh(rows)
    return np.concatenate([rows, np.arcsinh(times[:, keys:] - times[:, : keys - 1])], axis=1)


@dataclass(frozen=True, slots=True)
class _Draws:
    """Random rows of typings. A pair has a value for holds and one for gaps."""

    count: int
    keys: int
    rng: np.random.Generator
    typists: parameters.Typists

    def each(self, pair: Floats | tuple[float, float]) -> Floats:
        return np.repeat(np.asarray(pair, np.float32), [self.keys, self.keys - 1], axis=-1)

    def normal(self, columns: int) -> Floats:
        return self.rng.standard_normal((self.count, columns), np.float32)

    def by_typing(self, spread: Floats | tuple[float, float]) -> Floats:
        return self.each(self.normal(2) * spread)

    def by_key(self, spread: Floats, period: int) -> Floats:
        """Draw a value for each key, repeating after `period` keys."""
        positions = np.arange(self.keys) % period
        return self.each(spread) * self.normal(2 * period)[:, np.r_[positions, period + positions[:-1]]]

    def delays(self, spread: float) -> Floats:
        """Give half of the rows longer gaps throughout."""
        return np.maximum(self.by_typing((0, spread)), 0)

    def typings(self, means: Floats, tick: float, noise: Floats | float = 1.0) -> Floats:
        """Draw a typing by each of these people, as a clock with this tick would time it. `noise` scales it."""
        steps = self.typists.within_key.shape[1]
        positions = self.rng.integers(steps, size=means.shape) + self.each((0, steps)).astype(np.intp)
        sizes = self.each(self.typists.noise_slope) * np.clip(means - self.each(self.typists.average), -1, 1)
        sizes += self.normal(1) * self.each(self.typists.steadiness)
        rows = (
            means
            + self.typists.within_key.take(positions) * np.exp(sizes) * noise
            + self.by_typing(self.typists.within_level)
        )
        ticks = np.floor(np.sinh(np.maximum(rows, 0)) / tick + self.rng.random(rows.shape, np.float32))
        return np.asarray(np.arcsinh(ticks * tick), np.float32)


def typing_prior(own: Floats, rng: np.random.Generator, *, shared_text: bool, tapped: bool = False) -> Prior:
    """Model the typists of a text, from the fitted numbers and the user's own typings of it."""
    keys, tick = (own.shape[1] + 1) // 2, clock_tick(own)
    typists = TAPPERS if tapped else TYPISTS
    draws = _Draws(pool_size(3 * keys), keys, rng, typists)
    everybody = draws.each(typists.average)
    user = average(own, recency(len(own))[:, None], everybody)
    level = draws.each((user[:keys].mean(), user[keys:].mean()))
    pattern = user - level
    # As far as the user's pattern over the keys is more marked than people's differences, it is owed to the text.
    usual, marked = draws.each(typists.between_key) ** 2, draws.each((pattern[:keys].var(), pattern[keys:].var()))
    personal = usual / np.maximum(marked, usual)

    def differences(draws: _Draws, period: int) -> Floats:
        """Draw how other people's means differ from the user's, apart from the user's own level."""
        by_key = np.sqrt(2 - personal) * draws.by_key(typists.between_key, period)
        return np.asarray(draws.by_typing(typists.between_level) + by_key - personal * pattern)

    people = user + everybody - level + differences(draws, keys)
    within = draws.typings(people, tick) - people
    unit = np.abs(within).mean(axis=0) + 1e-3
    text = parameters.TAPPED_TEXT if tapped else parameters.SHARED_PHRASE if shared_text else parameters.OWN_TEXT

    many, noise = _Draws(2 * draws.count, keys, rng, typists), _noise(own, unit)
    shown = marked - (noise * within.std(axis=0)) ** 2 / min(len(own), parameters.EXCERPT)
    unsteadiness = noise[-1] * np.exp(everybody - level)[-1]  # quick typists are steadier as a rule
    distances = (
        text.impostor_distance
        * _distinctness(shown, unsteadiness, typists)
        * np.exp(typists.likeness[1] * many.normal(1))
    )
    # A quick user is taken to be quicker than most strangers. But where the user is slow, all may be, as with one hand.
    slower = np.maximum(everybody - level, 0) * draws.each(text.toward_average)
    impostors = user + slower * rng.random((many.count, 1), np.float32)
    impostors += distances * differences(many, parameters.INDEPENDENT_KEYS)

    faster = draws.delays(text.owner_faster + progress(_latest_habit(own, user, unit)) / 2)  # practice goes on
    return Prior(
        centre=people.mean(axis=0),
        within=within,
        between=people - people.mean(axis=0),
        impostors=many.typings(impostors, tick, np.minimum(noise, np.sqrt(noise))),
        scatter=parameters.SCATTER,
        drift=parameters.DRIFT,
        fades=True,
        owner_change=draws.by_typing((text.other_keyboard, 0)) - faster * np.maximum(user - 1, 0),
        stranger_change=draws.delays(text.stranger_slower),
        expand=lambda rows: views(np.maximum(rows, 0)),
        impostor_weight=parameters.IMPOSTOR_WEIGHT,
    )


def _distinctness(variances: Floats, noise: float, typists: parameters.Typists) -> float:
    """Scale the differences between people, given the variance of the user's pattern at each timing.

    Someone whose timings hardly differ from key to key, as when one finger types them all, has many lookalikes.
    So has someone steady for their speed, and a long text adds little once its letters repeat.
    """
    keys = (len(variances) + 1) // 2
    shares = np.array([variances[:keys].mean(), variances[keys:].mean()]) / typists.pattern**2
    shares = np.append(
        shares.clip(*parameters.PATTERN_SHARES),
        np.clip([(parameters.INDEPENDENT_KEYS / keys) ** 0.5, noise**1.5], 0.1, 1),
    )
    return float(shares.prod() ** parameters.PATTERN_POWER)


def _noise(own: Floats, unit: Floats) -> Floats:
    """Give, for the holds and for the gaps, how many times as much as expected the user's typings vary."""
    steps = np.nan_to_num(np.abs(np.diff(own[-LATEST:], axis=0))) / (2**0.5 * unit)
    parts = np.array_split(steps if len(steps) else np.ones_like(own), 2, axis=1)
    return np.concatenate([np.full(part.shape[1], np.median(part.mean(axis=1)), np.float32) for part in parts])


def _latest_habit(own: Floats, user: Floats, unit: Floats) -> Floats:
    return own[max(find_habits(np.nan_to_num(np.arcsinh((own - user) / (2 * unit))), recency(len(own))), key=np.max)]


def progress(rows: Floats) -> float:
    """Give how much shorter a person's gaps are in the later half of their typings than in the earlier."""
    gaps, half = rows[:, rows.shape[1] // 2 + 1 :], len(rows) // 2
    paces = np.nan_to_num(gaps - np.fmin.reduce(gaps)).mean(axis=1)
    return float(np.clip(paces[:half].mean() - paces[half:].mean(), 0, TYPISTS.between_level[1])) if half else 0


def clock_tick(own: Floats) -> float:
    """Give the step of the clock that timed these typings, in knees. For a fine clock it is a few ms at most."""
    steps = np.diff(np.sort(parameters.KNEE_MS * np.sinh(own[-LATEST:]), axis=None))
    steps = steps[steps > 1]
    return float(np.quantile(steps, 1 / 4) if len(steps) else 1) / parameters.KNEE_MS
