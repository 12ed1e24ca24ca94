"""Typing of a fixed text: a phrase that everyone shares, or each user's own."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from math import isnan, nan
from statistics import median_low
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, field_validator

from ownhand.inputs.base import Encoder, Examples, Floats, Form, Input, Observation, Others, Unusable
from ownhand.inputs.keys import replay
from ownhand.inputs.keys.events import LONGEST_GAP_MS, KeyEvent, KeyEvents
from ownhand.inputs.keys.plausibility import implausible
from ownhand.inputs.keystroke.alignment import align
from ownhand.inputs.keystroke.parameters import EXCERPT, OTHER_DAY, TYPISTS
from ownhand.inputs.keystroke.rhythm import RhythmEncoder, each_persons_timings, fit_rhythm
from ownhand.inputs.keystroke.taps import LATEST, touch_columns
from ownhand.inputs.keystroke.touch.encoder import TouchEncoder, fit_touch, touch_separations
from ownhand.inputs.keystroke.touch.scale import with_usable_touch
from ownhand.inputs.offline import Offline
from ownhand.inputs.variation.separation import separations

FEWEST_KEYS, MOST_KEYS = 4, 256
PAUSE_MS, PAUSE_RATIO = 2000, 5
"""A gap past both this time and this many of the sample's median gaps is an interruption, not a slow typist."""
MOST_MISSING = 0.34
"""The share of timings that may be missing. More spares the owner a retry, but leaves less to judge by."""

TOO_SHORT = Unusable("too_short", f"A text needs at least {FEWEST_KEYS} characters to have a rhythm.")
TOO_LONG = Unusable("wrong_text", f"The text is over {MOST_KEYS} characters. Use a `free_text` input for long texts.")
TOO_BROKEN = Unusable("poor_quality", "Corrections, pauses or lost releases spoil too many timings. Ask to type again.")


class KeystrokeInput(Input):
    """The rhythm of one text: `phrase` if everyone types the same, else each user's own, such as a password."""

    kind: Literal["keystroke"] = "keystroke"
    phrase: str | None = Field(
        default=None,
        min_length=FEWEST_KEYS,
        max_length=MOST_KEYS,
        description="The text that everyone types, with `\\n` for Enter. Omit it if each user has their own.",
    )
    min_samples: int = Field(default=5, ge=2, le=200, description="Typings needed before a template is trained.")

    encoder: ClassVar[type[Encoder]] = RhythmEncoder
    is_typing: ClassVar[bool] = True
    ambiguous_separation: ClassVar[float] = OTHER_DAY

    @field_validator("phrase")
    @classmethod
    def _typeable(cls, phrase: str | None) -> str | None:
        if phrase is None:
            return None
        if any(unicodedata.category(char) in ("Cc", "Cs") for char in phrase.replace("\n", "")):
            raise ValueError("A phrase can hold no control character but \\n, which is Enter")
        phrase = unicodedata.normalize("NFC", phrase)
        if not FEWEST_KEYS <= len(phrase) <= MOST_KEYS or not phrase.strip():
            raise ValueError(f"A phrase needs {FEWEST_KEYS} to {MOST_KEYS} characters, not all of them blank")
        return phrase

    @cached_property
    def _keys(self) -> list[str] | None:
        return ["Enter" if char == "\n" else char for char in self.phrase] if self.phrase else None

    @property
    def population_limit(self) -> int:
        """Typings of other texts say nothing of a user's own, so those templates rest on the fitted prior alone."""
        return super().population_limit if self.phrase else 0

    @property
    def width(self) -> int:
        return 9 * len(self.phrase) if self.phrase else super().width

    @property
    def detailed(self) -> Input | None:
        return _TouchInput.model_construct(**dict(self))

    def excerpt(self, observations: Sequence[Observation]) -> list[Observation]:
        return list(observations[-EXCERPT:])

    def offline(self) -> Offline:
        from ownhand.inputs.keystroke.offline import describe

        return describe(self.phrase)

    def value_type(self) -> Any:
        return KeyEvents

    def extract(self, value: list[KeyEvent]) -> Observation | Unusable:
        """Give a row a character: its hold, and the time since the one before went down, in ms.

        If the events have touch, its four values follow. NaN is unknown.
        """
        timings = align(value, self.phrase, self._keys)
        if isinstance(timings, Unusable):
            return timings
        holds, gaps, events = timings
        if fault := implausible(holds, gaps):
            return fault
        if not FEWEST_KEYS <= len(holds) <= MOST_KEYS:
            return TOO_SHORT if len(holds) < FEWEST_KEYS else TOO_LONG
        if max(0, *gaps) > PAUSE_MS:  # A NaN never wins against the leading zero.
            gaps = _without_pauses(gaps)
        both = holds + gaps
        if sum(map(isnan, both)) - 1 > MOST_MISSING * (len(both) - 1):
            return TOO_BROKEN
        return np.array(both + touch_columns(events, len(holds)), np.float32).reshape(-1, len(holds)).T.copy()

    @property
    def prompt(self) -> tuple[Form, str] | None:
        """A user's own text is a password, which stays on their site."""
        return ("phrase", self.phrase) if self.phrase else None

    def text_of(self, observation: Observation) -> int | None:
        return None if self.phrase else len(observation)

    def misfits(self, observations: Sequence[Observation]) -> dict[int, Unusable]:
        """Find typings of another length than the user's usual one, once enough agree for there to be no doubt."""
        usual, count = _usual_length(observations)
        if count < self.min_samples:
            return {}
        misfit = Unusable("wrong_text", "It isn't as long as the user's other samples. After a change of text, reset.")
        return {at: misfit for at, observation in enumerate(observations) if len(observation) != usual}

    def samples_needed(self, observations: Sequence[Observation]) -> int:
        return max(0, self.min_samples - _usual_length(observations)[1])

    def separations(self, people: Others) -> Floats:
        return separations(each_persons_timings(people), least_spread=float(TYPISTS.within_level[0]))

    def fit(self, own: Sequence[Observation], others: Others, rng: np.random.Generator) -> tuple[Encoder, Examples]:
        usual, _ = _usual_length(own)
        return fit_rhythm(
            [typing for typing in own if len(typing) == usual], others, rng, shared_text=bool(self.phrase)
        )

    @cached_property
    def trace_type(self) -> np.dtype[Any]:
        return replay.trace_type(len(self.phrase) if self.phrase else MOST_KEYS)

    def trace(self, observation: Observation) -> NDArray[Any]:
        return replay.trace_of(observation[:, :2].ravel(), *self.trace_type.shape)

    def is_copy(self, trace: NDArray[Any], earlier: NDArray[Any]) -> bool:
        return replay.is_copy(trace, earlier)


class _TouchInput(KeystrokeInput):
    """The same text, judged on rhythm and touch together. It reads only the typings that have both."""

    encoder: ClassVar[type[Encoder]] = TouchEncoder

    @property
    def detailed(self) -> None:
        return None

    def excerpt(self, observations: Sequence[Observation]) -> list[Observation]:
        return _tapped(observations)

    def samples_needed(self, observations: Sequence[Observation]) -> int:
        return max(0, min(self.min_samples, LATEST // 2) - len(_tapped(observations)))

    def separations(self, people: Others) -> Floats:
        return touch_separations(people)

    def fit(self, own: Sequence[Observation], others: Others, rng: np.random.Generator) -> tuple[Encoder, Examples]:
        return fit_touch(_tapped(own), others, rng, shared_text=bool(self.phrase))


def _tapped(observations: Sequence[Observation]) -> list[Observation]:
    usual, _ = _usual_length(observations)
    return with_usable_touch([typing for typing in observations if len(typing) == usual])


def _without_pauses(gaps: list[float]) -> list[float]:
    usual = median_low(gap for gap in gaps if not isnan(gap))
    longest = min(max(PAUSE_MS, PAUSE_RATIO * usual), LONGEST_GAP_MS)
    return [gap if gap <= longest else nan for gap in gaps]


def _usual_length(observations: Sequence[Observation]) -> tuple[int, int]:
    """Give the commonest length, the oldest of equals, and how many have it."""
    return Counter(map(len, observations)).most_common(1)[0] if observations else (0, 0)
