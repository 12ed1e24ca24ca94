"""The numbers of the prior on typists. docs/design/training.md has the formulas."""

import json
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from ownhand.inputs.base import Floats


class Typists(NamedTuple):
    """How people type, on the asinh scale. `benchmarks.fitting` fits it.

    Each entry has a value for holds, and one for the gaps from down to down. Spreads are standard deviations.
    """

    average: Floats
    between_level: Floats
    """The spread of people's averages over a text."""
    between_key: Floats
    """The spread of people at one key, apart from their average."""
    pattern: Floats
    """The spread of one person's means over the keys of a text."""
    within_level: Floats
    """The spread of a typing's average about its typist's."""
    within_key: Floats
    """Evenly spaced quantiles of one timing's noise, which is skewed and has heavy tails."""
    noise_slope: Floats
    """How the log of that noise grows with the timing itself."""
    steadiness: Floats
    """The spread of the log of people's noise."""
    likeness: Floats
    """The spread of the log of the distance between two people, beyond chance: some are near in every key at once."""


def _fitted(name: str) -> dict[str, Floats]:
    found = json.loads(files(__package__).joinpath(name).read_text())["values"]
    return {key: np.array(values, np.float32) for key, values in found.items()}


TYPISTS = Typists(**_fitted("typists.json"))
COMPARATOR = _fitted("comparator.json")["weights"]
"""The weights of the network in `comparator`, which the same script fits."""

# The rest is set by hand.


class Text(NamedTuple):
    """What differs between a phrase that everybody practises, and a text that only its owner does."""

    owner_faster: float
    """The spread of how much faster the user gets, as a share of how far a gap is above the knee."""
    other_keyboard: float
    """The spread of the change in all of the user's holds, as on another keyboard."""
    stranger_slower: float
    """The spread of how much slower than the people enrolled a stranger is, for lack of practice."""
    toward_average: tuple[float, float]
    """Impostors' holds and gaps lie up to this share of the way from a quick user's to the average typist's."""
    impostor_distance: float
    """Scales how far impostors lie from the user. Less makes the threshold of someone alone stricter."""


SHARED_PHRASE = Text(
    owner_faster=0, other_keyboard=0.04, stranger_slower=0.35, toward_average=(0.5, 1), impostor_distance=1.5
)
OWN_TEXT = SHARED_PHRASE._replace(owner_faster=0.08, other_keyboard=0.13, toward_average=(0.5, 1.8))
TAPPED_TEXT = SHARED_PHRASE._replace(stranger_slower=0, impostor_distance=2.0)
"""On a touch screen. Strangers get no handicap, since a PIN takes little practice."""

KNEE_MS = 46.0
"""Timings are taken as asinh(ms / KNEE_MS): in even steps below it, where keys overlap, and in ratios above it."""
DRIFT = 0.17
"""How far one person changes over time, as a share of how far people differ."""
SCATTER = 0.4
"""See `Prior.scatter`."""
COMPARATOR_WEIGHT = 0.6
"""What the comparator's log-odds count beside the user's own network's, with which they share much evidence."""

# Synthetic impostors, on whom someone alone is calibrated.

PATTERN_POWER, PATTERN_SHARES = 0.2, ((0.1, 0.1), (0.7, 0.45))
"""Their distance is this power of the variances of the user's holds and gaps, within these shares of the usual."""
INDEPENDENT_KEYS = 11
"""Their differences repeat after this many keys, as a long text repeats its letters."""

# Company.

EXCERPT = 12
"""How many of each person's latest typings are read. Older ones would make strangers look slower than they are."""
FEWEST_TYPISTS = 12
"""Fewer people may hold none of the user's lookalikes, or all be a few testers on several days."""
HALF_TRUSTED = 9.5
"""With n people, the impostors keep a weight of at least 1 / (1 + (n / HALF_TRUSTED)⁴) in the threshold."""
TRUST_RATE, LEAST_EVIDENCE = 6.0, 2.3
"""The impostors' weight is exp(-TRUST_RATE * (e - LEAST_EVIDENCE)), for evidence e that company shares the text."""
ATYPICAL = 1.8
"""Company is left out if the mean squared z-score of the user's summaries is this much over that evidence."""
FOLLOWED = 0.58
"""Once the best ids' correlation with the common pattern is over this, each id needs this share of theirs."""
SHIFT_ODDS = -2.5
"""The log prior odds that strangers differ from the company as a whole, in one summary such as speed."""
PRACTICE_LAG = 20.0
"""What is added to them for each unit by which the company sped up more than the user did, as newcomers do."""
IMPOSTOR_WEIGHT = 0.001
"""However good the company, a threshold lets in at most `target_fmr / IMPOSTOR_WEIGHT` of the impostors."""
OTHER_DAY = 1.7
"""See `Input.ambiguous_separation`."""

TAPPERS = TYPISTS._replace(
    average=np.array([np.arcsinh(74 / KNEE_MS), TYPISTS.average[1]], np.float32),
    between_key=TYPISTS.between_key * np.array([0.6, 1], np.float32),
)
"""On a touch screen holds are shorter, about 74 ms, and differ less from key to key, since one finger taps them all."""

# Touch, in units of the user's own noise from tap to tap. docs/design/matching.md has the formulas.

TOUCH_BY_TYPING = 0.35
"""The spread of the noise that all taps of one typing share, as from the grip."""
TOUCH_IMPOSTOR_DISTANCE = 1.55
"""Scales how far impostors' touch lies from the user's. Less makes the threshold of someone alone stricter."""
TOUCH_PERSONAL = 2.0
"""How much of the user's offset, and of their pattern over the keys, can be their own. The rest is the layout's."""
TOUCH_SHOWN = 0.9
"""Touch counts in full for someone alone if their offset and pattern are this large, and less below it."""
TOUCH_IMPOSTOR_WEIGHT = 0.02
"""As IMPOSTOR_WEIGHT. It is higher because company on other phones can't always be told from the user's sort."""
MISMATCHED_TOUCH_NOISE, MISMATCHED_TOUCH_LEVEL = 1.7, 3.0
"""Company is left out if a field of theirs is this many times as noisy, or lies this many of their spreads away."""
TOUCH_AXES = 20
"""How many correlations are removed. Taps on the same or nearby keys have many more than timings do."""
TOUCH_RATE_SCALE = 0.6
"""The least `Examples.rate_scale`. It is higher than for timings, so that training learns the prior's correlations."""
FLAT_TOUCH = 0.5
"""A field whose range over a typing is under this wasn't measured, and counts as missing."""
MISSING_TOUCH = 0.3
"""A typing that lacks more than this share of the user's touch values is judged on its timing alone."""
