"""From typings to a collection's input: is it one shared phrase, each user's own password, or free text?"""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import pairwise
from math import isnan
from statistics import mean, mode
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from ownhand.datafiles.dataset import DataError, Dataset, Value
from ownhand.datafiles.layouts.keystrokes.keys import final_text
from ownhand.datafiles.layouts.keystrokes.touch import Touch, touch_at
from ownhand.datafiles.options import ReadOptions, Text
from ownhand.inputs.base import Unusable
from ownhand.inputs.keys.events import KeyEvent
from ownhand.inputs.keystroke.alignment import align
from ownhand.inputs.keystroke.offline import stand_in_phrase

SAME_LENGTH_USERS = 5
"""This many people whose texts are all of one length are taken to share a text."""


@dataclass(frozen=True, slots=True, eq=False)
class Typing:
    """Times are in milliseconds, and a missing release is NaN."""

    user: str
    downs: NDArray[np.float64]
    ups: NDArray[np.float64]
    keys: list[str] | None
    edited: Collection[int] = ()
    """Positions of the keys that follow a correction."""
    touch: Touch = field(default_factory=dict)

    @property
    def text(self) -> str:
        """What was typed in the end. Without keys, only its length is known."""
        return "?" * len(self.downs) if self.keys is None else final_text(self.keys)

    def cut(self, length: int) -> list["Typing"]:
        """Divide into pieces of about `length` keys."""
        ends = np.linspace(0, len(self.downs), len(self.downs) // length + 1).astype(int).tolist()
        return [
            Typing(
                self.user,
                self.downs[start:end],
                self.ups[start:end],
                self.keys and self.keys[start:end],
                [at - start for at in range(start, end) if at in self.edited],
                touch_at(self.touch, slice(start, end)),
            )
            for start, end in pairwise(ends)
        ]

    def events(self) -> list[dict[str, Any]]:
        events = key_events(self.downs, self.ups)
        for position in self.edited:
            events[position]["edited"] = True
        for name, values in self.touch.items():
            for event, value in zip(events, values.tolist(), strict=True):
                event |= {} if isnan(value) else {name: value}
        return [{"key": key} | event for key, event in zip(self.keys, events, strict=True)] if self.keys else events

    def events_without_keys(self) -> list[dict[str, Any]]:
        """Give one event for each character of the final text, as the recorder does for a password."""
        if self.keys is None:
            return self.events()
        timings = align(cast(list[KeyEvent], self.events()), None, None)
        if isinstance(timings, Unusable):
            return []
        holds, gaps = np.array(timings[:2])
        downs = np.nancumsum(gaps)
        edited = (1 + np.flatnonzero(np.isnan(gaps[1:]))).tolist()
        touch = {name: np.array([event.get(name) for event in timings[2]], float) for name in self.touch}
        return Typing(self.user, downs, downs + holds, None, edited, touch).events()


class RowFault(NamedTuple):
    """Why a group of rows gives no typing, and the row that is to blame."""

    row: int
    cause: str


def key_events(downs: NDArray[np.float64], ups: NDArray[np.float64]) -> list[dict[str, Any]]:
    return [
        {"down": down} if isnan(up) else {"down": down, "up": up}
        for down, up in zip(downs.round(3).tolist(), ups.round(3).tolist(), strict=True)
    ]


def define_typing(typings: list[Typing], options: ReadOptions, dataset: Dataset) -> tuple[dict[str, Any], list[Value]]:
    """Give the input's definition, and each typing's value under it."""
    has_keys = all(typing.keys is not None for typing in typings)
    texts = [typing.text if has_keys else "?" * len(typing.downs) for typing in typings]
    by_user = defaultdict[str, list[str]](list)
    for typing, text in zip(typings, texts, strict=True):
        by_user[typing.user].append(text)
    kind = options.text or ("shared" if options.phrase else _infer(list(by_user.values()), has_keys))
    if kind == "own":
        dataset.notes.append("Took the text as each user's own password. Keys are dropped: the service needs none.")
        return {"kind": "keystroke"}, [typing.events_without_keys for typing in typings]
    values: list[Value] = [typing.events for typing in typings]
    if kind == "shared":
        usual = mode(texts)
        length = None if has_keys else len(usual)
        return shared_phrase(usual if has_keys else None, length, options, dataset), values
    if not has_keys:
        raise DataError("Free text needs its keys, in a column named key. If it isn't free text, pass --text.")
    dataset.notes.append("Took the typing as free text.")
    return {"kind": "free_text"}, [replace(typing, touch={}).events for typing in typings]


def shared_phrase(found: str | None, length: int | None, options: ReadOptions, dataset: Dataset) -> dict[str, Any]:
    """Define a shared phrase. `length` is the number of keys that it must have, if the events don't name theirs."""
    phrase = options.phrase or found
    if phrase is None:
        dataset.notes.append("Took the text as one phrase for everyone. The file doesn't spell it: --phrase names it.")
        phrase = stand_in_phrase(length or 0)
    elif length not in (None, len(phrase)):
        raise DataError(f"--phrase has {len(phrase)} characters, but the typings have {length} keys. Enter is \\n.")
    else:
        dataset.notes.append(f"Took the text as one phrase for everyone: {phrase!r}.")
    return {"kind": "keystroke", "phrase": phrase}


def _infer(people: list[list[str]], has_keys: bool) -> Text:
    """Go by how often each person repeats a text, and how many share one. Without keys, only its length is known."""
    agreement = Counter(map(mode, people)).most_common(1)[0][1] / len(people)
    repeats = [texts.count(mode(texts)) / len(texts) for texts in people if len(texts) > 2]
    if repeats and mean(repeats) < 0.4:
        return "free"
    if agreement <= 0.5 and repeats:
        return "own"
    if (has_keys and agreement > 0.5 and len(people) > 1) or (agreement == 1 and len(people) >= SAME_LENGTH_USERS):
        return "shared"
    if agreement <= 0.5 and mean(text.count(" ") for texts in people for text in texts) >= 2:
        return "free"  # too few typings each to show repeats, but they are different sentences
    raise DataError(
        "Does everyone type one phrase, their own password or any text? Pass --text shared, --text own or --text free."
    )
