"""What is assumed of the typists of a text before any is seen.

A typing is a row of its holds and then its gaps from down to down, each as asinh(ms / KNEE_MS).
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ownhand.inputs.base import Floats
from ownhand.inputs.keystroke import parameters
from ownhand.inputs.keystroke.parameters import TAPPERS, TYPISTS
from ownhand.inputs.variation.owner import average, recency
from ownhand.inputs.variation.population import Prior, pool_size
from ownhand.inputs.variation.sample import Sample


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

    def typings(self, means: Floats, tick: float, noise: float = 1.0) -> Floats:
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
    keys, tick = (own.shape[1] + 1) // 2, _clock_tick(own)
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

    # Impostors lie further from a user whose pattern is marked. In a long text they lie nearer.
    many = _Draws(2 * draws.count, keys, rng, typists)
    distances = text.impostor_distance * np.exp(typists.likeness[1] * many.normal(1))
    distances = distances * np.minimum(marked / draws.each(typists.pattern) ** 2 + 0.1, 0.65) ** parameters.MARKED
    distances *= min(parameters.INDEPENDENT_KEYS / keys, 1) ** 0.15
    # Their level lies halfway from the user's to the average, since it depends on the keyboard and the text too.
    # But where one user is slow, all may be, as with one hand.
    toward_average = np.maximum(everybody - level, -draws.each(typists.between_level)) / 2
    impostors = user + distances * (toward_average + differences(many, parameters.INDEPENDENT_KEYS))
    if not shared_text:
        impostors += many.delays(text.stranger_slower)

    def shifts(centre: Floats) -> Floats:
        """The company may be quicker or slower than strangers are, or follow less of the text's pattern."""
        theirs = draws.each((centre[:keys].mean(), centre[keys:].mean()))
        gaps = pattern[keys:]
        followed = (centre - theirs)[keys:] @ gaps / (gaps @ gaps + 1e-6)
        lacking = draws.each((0, max(parameters.FOLLOWED * (1 - personal[-1]) - followed, 0)))
        return np.asarray(rng.random((draws.count, 1), np.float32) * (level - theirs) + lacking * pattern)

    faster = draws.delays(text.owner_faster + _progress(own) / 2)  # someone still improving is taken to go on
    return Prior(
        centre=people.mean(axis=0),
        within=within,
        between=parameters.WIDTH * (people - people.mean(axis=0)),
        impostors=many.typings(impostors, tick, max(_noise(own, unit), 1) ** 0.5),
        nearer=0,
        scatter=parameters.SCATTER,
        drift=parameters.DRIFT,
        fades=True,
        owner_change=draws.by_typing((text.other_keyboard, 0)) - faster * np.maximum(user - 1, 0),
        stranger_change=draws.delays(text.stranger_slower),
        expand=lambda rows: views(np.maximum(rows, 0)),
        shifts=shifts,
        impostor_weight=parameters.IMPOSTOR_WEIGHT,
        mismatch=partial(_mismatch, own, people, unit),
    )


def _noise(own: Floats, unit: Floats) -> float:
    """Give how many times as much as expected the user's typings differ from one to the next."""
    changes = np.nan_to_num(np.abs(np.diff(own, axis=0))) / (2**0.5 * unit)
    return float(np.median(changes.mean(axis=1))) + 1e-6 if len(changes) else 1


def _progress(rows: Floats) -> float:
    """Give how much shorter a person's gaps are in the later half of their typings than in the earlier."""
    gaps, half = rows[:, rows.shape[1] // 2 + 1 :], len(rows) // 2
    paces = np.nan_to_num(gaps - np.fmin.reduce(gaps)).mean(axis=1)
    return float(np.clip(paces[:half].mean() - paces[half:].mean(), 0, TYPISTS.between_level[1])) if half else 0


def _mismatch(own: Floats, expected: Floats, unit: Floats, company: Sample) -> float:
    """Tell how much further off, more varied, more erratic and less practised the company is than expected.

    `expected` holds the means of the prior's people. Newcomers around a practised user, or simulated typists, pass 1.
    """
    user = average(own, recency(len(own))[:, None], expected.mean(axis=0))

    def sizes(rows: Floats) -> Floats:
        return np.asarray(np.abs(np.nan_to_num(rows) / unit).mean(axis=1) + 1e-6)

    def patterns(rows: Floats) -> Floats:
        """Keep each row's gaps, less their mean. It is these that give away another text."""
        is_gap = np.arange(rows.shape[1]) > rows.shape[1] // 2
        return np.asarray((rows - rows[:, is_gap].mean(axis=1, keepdims=True)) * is_gap)

    def ratio(measure: Callable[[Floats], float]) -> float:
        return measure(company.means) / measure(expected)

    def distance(rows: Floats) -> float:
        return float(np.quantile(sizes(rows), 1 / 4))

    # A text dictates much of its pattern. Company whose marked pattern the user doesn't follow typed something else.
    common, followed = patterns(np.array([company.means.mean(axis=0), user]))
    is_marked = common @ common > TYPISTS.between_key[1] ** 2 * len(common) / 2
    if is_marked and common @ followed < 0.4 * np.linalg.norm(common) * np.linalg.norm(followed):
        return np.inf

    # One user's pattern is a noisy guide, so it must be clearly further off.
    remoteness = max(
        ratio(lambda rows: distance(rows - user)), ratio(lambda rows: distance(patterns(rows - user))) / 1.12
    )
    varied = ratio(lambda rows: distance(patterns(rows - rows.mean(axis=0))))
    own_noise = sizes(own[-32:] - user).mean()
    noise = np.median(company.sums(sizes(company.deviations)) / company.counts)
    erratic = max(noise / max(own_noise, 1), min(own_noise, 1) / 2 / noise, 1)  # or far too steady for people
    learning = np.median([_progress(rows) for rows in np.split(company.deviations, company.starts[1:])[:16]])
    lag = max(learning - _progress(own), 0)
    # How much slower the company is, in holds and in gaps, than both the user and typists in general.
    theirs, mine, usual = (
        np.array([part.mean() for part in np.array_split(row, 2)])
        for row in (company.means.mean(axis=0), user, expected.mean(axis=0))
    )
    lag += np.maximum(theirs - np.maximum(mine, usual), 0).sum() / 3
    return (
        float(np.log(remoteness * max(varied, 1) * erratic) + parameters.PRACTICE_LAG * lag) / parameters.MOST_MISMATCH
    )


def on_one_clock(own: Floats, people: list[Floats]) -> bool:
    """Tell whether the company's clock is about as coarse as the user's, if that is coarse enough to matter."""
    tick = _clock_tick(own)
    return tick < 1 / 2 or not people or bool(np.median([_clock_tick(rows) for rows in people[:16]]) > tick / 2)


def _clock_tick(own: Floats) -> float:
    """Give the step of the clock that timed these typings, in knees. For a fine clock it is a few ms at most."""
    steps = np.diff(np.sort(parameters.KNEE_MS * np.sinh(own[-32:]), axis=None))
    steps = steps[steps > 1]
    return float(np.quantile(steps, 1 / 4) if len(steps) else 1) / parameters.KNEE_MS
