"""What is assumed of typists before any is seen, and the three views in which a typing is judged."""

from dataclasses import dataclass

import numpy as np

from ownhand.inputs.base import Floats
from ownhand.inputs.variation.owner import average, recency
from ownhand.inputs.variation.population import Prior, pool_size

# Timings are taken as asinh(ms / knee): in even steps below the knee, where keys overlap, and in ratios above it.
_KNEE = 52.0

# Each pair is for holds and for the gaps from down to down. All but the first are standard deviations on the
# asinh scale. Wider within a person forgives more. Wider between people trusts strangers to differ more.
_AVERAGE_MS = 90.0, 220.0
_WITHIN_KEY = 0.16, 0.3
_WITHIN_TYPING = 0.08, 0.06
_BETWEEN_KEY = 0.18, 0.37
_BETWEEN_TYPING = 0.18, 0.25
_OTHER_KEYBOARD = 0.1, 0.0
# The spread of the logarithm of one timing's noise. More makes freak values commoner.
_FREAKS = 0.55
_DRIFT = 0.28

# Each pair is for a shared phrase and for the user's own text, which no stranger has practised and its owner will.
_PATTERN = 0.45, 0.82  # how much of the user's pattern over the keys is owed to the text, and so is everybody's
_STRANGER_SLOWER = 0.2, 0.45
_OWNER_FASTER = 0.02, 0.3  # times how far a gap is above the knee
_PEER_SLOWER = 0.0, 0.37
_GRACE = 1, 8  # a typo loses two views, and auto-repeat four. More spares the owner, and a stranger who drops some

# Peers are the strangers that a threshold is set on while real ones are few. They are imagined around the user.
# A typist has about this many habits, which a longer text only repeats. More trusts a long text more.
_HABITS = 11
# The spread of the logarithm of a peer's distance: some people are near in every key at once. More is safer.
_LIKENESS = 0.28
# Peers' pace lies this share of the way from the user's to the average, since it depends on keyboard and text too.
_PEER_AVERAGE = 0.45


def views(holds: Floats, gaps: Floats) -> Floats:
    """Give holds, times from down to down, and times from up to down.

    Any two imply the third, but a miss is often plain in one where it is lost in the noise of the others.
    """
    return np.arcsinh(np.concatenate([holds, gaps, gaps - holds[:, :-1]], axis=1) / _KNEE)


@dataclass(frozen=True, slots=True)
class _Draws:
    """Random rows of holds and then gaps, on the asinh scale. Each pair is for holds and for gaps."""

    count: int
    keys: int
    rng: np.random.Generator

    def each(self, pair: tuple[float, float]) -> Floats:
        return np.repeat(np.array(pair, np.float32), [self.keys, self.keys - 1])

    def by_key(self, spread: tuple[float, float]) -> Floats:
        return self.each(spread) * self.rng.standard_normal((self.count, 2 * self.keys - 1), np.float32)

    def by_typing(self, spread: tuple[float, float]) -> Floats:
        pairs = self.rng.standard_normal((self.count, 2), np.float32)
        return self.each(spread) * pairs.repeat([self.keys, self.keys - 1], axis=1)

    def delays(self, spread: float) -> Floats:
        """Give half of the rows longer gaps throughout."""
        return np.maximum(self.by_typing((0, spread)), 0)

    def noise(self) -> Floats:
        by_key = self.by_key(_WITHIN_KEY) * np.exp(self.by_key((_FREAKS, _FREAKS)) - _FREAKS**2)
        return np.asarray(by_key + self.by_typing(_WITHIN_TYPING), np.float32)


def typing_prior(own: Floats, rng: np.random.Generator, *, shared_text: bool) -> Prior:
    """Imagine typists of the text of which `own` holds the user's views."""
    keys, text = (own.shape[1] + 2) // 3, 0 if shared_text else 1
    draws = _Draws(pool_size(own.shape[1]), keys, rng)

    def seen(typings: Floats) -> Floats:
        ms = np.asarray(_KNEE * np.sinh(np.maximum(typings, 0)), np.float32)
        return views(ms[:, :keys], ms[:, keys:])

    level = np.arcsinh(draws.each(_AVERAGE_MS) / _KNEE)
    user = average(own[:, : len(level)], recency(len(own))[:, None], level)
    own_level = draws.each((user[:keys].mean(), user[keys:].mean()))
    pattern = np.maximum(user - own_level, -1.5)  # leaves room above 0 ms
    people = level + _PATTERN[text] * pattern + draws.by_key(_BETWEEN_KEY) + draws.by_typing(_BETWEEN_TYPING)
    noise = draws.noise()
    faster = draws.delays(_OWNER_FASTER[text]) * np.maximum(user - 1, 0)
    slower = draws.delays(_STRANGER_SLOWER[text])

    def peers(count: int) -> Floats:
        few = _Draws(count, keys, rng)
        apart = _PEER_AVERAGE * (level - own_level) + few.by_typing(_BETWEEN_TYPING) + _other_patterns(pattern, few)
        distance = np.exp(_LIKENESS * rng.standard_normal((count, 1), np.float32))
        return seen(user + distance * (apart + few.noise()) + few.delays(_PEER_SLOWER[text]))

    means = seen(people)
    centre = means.mean(axis=0)
    return Prior(
        centre=centre,
        within=seen(people + noise) - means,
        between=means - centre,
        peers=peers,
        drift=_DRIFT,
        grace=_GRACE[text],
        owner_change=seen(people - faster + draws.by_typing(_OTHER_KEYBOARD)) - means,
        stranger_change=seen(people + slower) - means,
    )


def _other_patterns(pattern: Floats, draws: _Draws) -> Floats:
    """Give how others' patterns differ from the user's. What is too marked to be personal is owed to the text."""
    variances = draws.each((pattern[: draws.keys].var(), pattern[draws.keys :].var()))
    usual = draws.each(_BETWEEN_KEY) ** 2
    personal = usual / np.maximum(variances, usual)
    places = np.arange(draws.keys) % _HABITS
    habits = draws.by_key(_BETWEEN_KEY)[:, np.r_[places, draws.keys + places[:-1]]]
    return np.asarray(np.sqrt(2 - personal) * habits - personal * pattern, np.float32)
