"""Typing of any text, judged by features that don't depend on the words."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from math import nan
from typing import Annotated, Any, ClassVar, Literal, NotRequired

import numpy as np
from numpy.typing import NDArray
from pydantic import ConfigDict, Field, with_config

from ownhand.inputs.base import Encoder, Examples, Floats, Form, Input, Observation, Others, Unusable, evenly
from ownhand.inputs.free_text import keyboard
from ownhand.inputs.free_text.discriminant import TEXTS_A_PERSON
from ownhand.inputs.free_text.encoder import TextEncoder
from ownhand.inputs.free_text.examples import fit_examples
from ownhand.inputs.free_text.features import FEATURES, features_of
from ownhand.inputs.free_text.writer import RATIOS
from ownhand.inputs.keys import replay
from ownhand.inputs.keys.events import LONGEST_GAP_MS, MAX_EVENTS, KeyEvent, Press, in_order, presses_of
from ownhand.inputs.keys.plausibility import NO_TIMING, NOTHING_TYPED, implausible, wrong_unit
from ownhand.inputs.offline import Offline
from ownhand.inputs.variation.separation import separations

FEWEST_KEYS = 12
FEWEST_MOVES = 5
"""Moves from one character straight to another, fully timed, without which there is no pace to measure."""

TOO_SHORT = Unusable("too_short", f"Free text is judged from {FEWEST_KEYS} keys up, most of them characters.")


@with_config(ConfigDict(extra="forbid", strict=True))
class TextEvent(KeyEvent):
    """One press of a key in free text. Times are milliseconds from any origin."""

    zone: NotRequired[Annotated[keyboard.ZoneName, Field(description="The key's part of the keyboard, for no `key`.")]]


class FreeTextInput(Input):
    """Whatever the user types, such as a message or a search. A sentence or more works best."""

    kind: Literal["free_text"] = "free_text"
    min_samples: int = Field(default=5, ge=2, le=200, description="Texts needed before a template is trained.")

    encoder: ClassVar[type[Encoder]] = TextEncoder
    is_typing: ClassVar[bool] = True

    @property
    def population_limit(self) -> int:
        return 400

    @property
    def prompt(self) -> tuple[Form, None]:
        return "sentence", None

    @property
    def width(self) -> int:
        return RATIOS

    def excerpt(self, observations: Sequence[Observation]) -> list[Observation]:
        return [observation[:FEATURES] for observation in evenly(observations, TEXTS_A_PERSON)]

    def offline(self) -> Offline:
        from ownhand.inputs.free_text.offline import describe

        return describe()

    def value_type(self) -> Any:
        return Annotated[list[TextEvent], Field(max_length=MAX_EVENTS)]

    def extract(self, value: list[KeyEvent]) -> Observation | Unusable:
        """Give the typing's features, then its replay trace: the first few timings, without their keys."""
        events = in_order(value)
        if fault := wrong_unit(events):
            return fault
        struck = [(event, press) for event, press in zip(events, presses_of(events), strict=True) if not press.repeat]
        presses = [press for _, press in struck]
        if not presses or (len(presses) < FEWEST_KEYS and _pastes(presses)):
            return NOTHING_TYPED
        if 2 * sum(press.key == "Unidentified" for press in presses) > len(presses):
            return NO_TIMING
        zones = np.array([_zone(event) for event, _ in struck])
        holds = np.array([press.hold for press in presses])
        gaps = np.array([nan, *(_gap(*pair) for pair in pairwise(presses))])
        typed = zones <= keyboard.OTHER
        flowing = typed[:-1] & typed[1:]
        fault = implausible(holds[typed].tolist(), gaps[1:][flowing].tolist()) if typed.any() else None
        if len(presses) < FEWEST_KEYS or np.isfinite(gaps[1:] - holds[:-1])[flowing].sum() < FEWEST_MOVES:
            return NO_TIMING if fault is NO_TIMING else TOO_SHORT
        if fault:
            return fault
        # Zones don't show a double letter, so one counts as a move within its zone. Backspace has a zone to itself.
        doubled = np.array([bool(first.key) and first.key == second.key for first, second in pairwise(presses)])
        doubled |= (zones[:-1] == keyboard.BACKSPACE) & (zones[1:] == keyboard.BACKSPACE)
        trace = _first_timings(np.column_stack((holds, gaps))[typed].ravel())
        return np.concatenate((features_of(zones, doubled, holds, gaps[1:]), trace), dtype=np.float32)

    def separations(self, people: Others) -> Floats:
        return separations([np.array(texts)[:, :FEATURES] for texts in people])

    def fit(self, own: Sequence[Observation], others: Others, rng: np.random.Generator) -> tuple[Encoder, Examples]:
        return fit_examples(own, others, rng)

    @property
    def trace_type(self) -> np.dtype[Any]:
        return replay.trace_type()

    def trace(self, observation: Observation) -> NDArray[Any]:
        return replay.trace_of(observation[FEATURES:])

    def is_copy(self, trace: NDArray[Any], earlier: NDArray[Any]) -> bool:
        return replay.is_copy(trace, earlier)


def _first_timings(timings: NDArray[np.float64]) -> NDArray[np.int16]:
    """Keep what the replay check needs, in whole milliseconds. A missing timing is negative."""
    kept = np.full(2 * replay.KEYS, -100, np.int16)
    kept[: len(timings)] = np.fmax(timings[: len(kept)], -100)
    return kept


def _zone(event: Mapping[str, Any]) -> int:
    if "zone" in event and not event.get("key"):
        return keyboard.ZONE_NAMES.index(event["zone"])
    return keyboard.zone_of(event.get("key"))


def _gap(first: Press, second: Press) -> float:
    gap = second.down - first.down
    return gap if 0 <= gap <= LONGEST_GAP_MS and not second.edited else nan


def _pastes(presses: list[Press]) -> bool:
    return any(first.key in ("Control", "Meta") and second.key in ("v", "V") for first, second in pairwise(presses))
