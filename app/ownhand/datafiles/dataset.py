"""What a reader makes of a file: a collection's inputs, and each user's samples as the HTTP API takes them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from ownhand.errors import OwnhandError

Definition: TypeAlias = dict[str, dict[str, Any]]
"""A collection's `inputs`, as JSON."""

Place: TypeAlias = int | str
"""A line number, or words such as a file's name."""

Value: TypeAlias = Callable[[], Any]
"""Makes one input's value when asked, since JSON objects take many times the memory of the table behind them."""

Declared: TypeAlias = tuple[dict[str, Any], Sequence[Value | None]]
"""An input's declaration, and the value of each sample that was offered, or None for one that doesn't fit it."""


class DataError(OwnhandError):
    """The data can't be read or evaluated as it is. The message says what to change."""

    def __init__(self, message: str) -> None:
        super().__init__(printable(message))  # it may quote the file


@dataclass(frozen=True, slots=True, eq=False)
class Entry:
    """One sample, and where it came from."""

    user: str
    place: Place
    values: Mapping[str, Value]
    session: str = ""
    genuine: bool = True
    """False if somebody else made it, to get into this user's account."""

    @property
    def sitting(self) -> str:
        """The session or, where that is a moment in time, its day."""
        return day_of(self.session) or self.session

    @property
    def sample(self) -> dict[str, Any]:
        return {name: value() for name, value in self.values.items()}


@dataclass(frozen=True, slots=True)
class Skipped:
    place: Place
    cause: str


People: TypeAlias = dict[str, list[Entry]]


@dataclass(slots=True)
class Dataset:
    inputs: Definition = field(default_factory=dict)
    columns: list[str] = field(default_factory=list)
    """The names of a vector's features, if each has a column. `inputs` holds them only if they aren't just numbered."""
    people: People = field(default_factory=dict)
    """Each user's own samples, in the file's order."""
    attacks: People = field(default_factory=dict)
    """Other people's attempts on each account. They must never be enrolled."""
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What the reader inferred or left out, in sentences for the user."""

    def entries(self) -> list[Entry]:
        """Give all users' own samples."""
        return [entry for own in self.people.values() for entry in own]

    def add(self, entry: Entry) -> None:
        (self.people if entry.genuine else self.attacks).setdefault(entry.user, []).append(entry)

    def skip(self, place: Place, cause: str) -> None:
        self.skipped.append(Skipped(place, cause))


def day_of(moment: str) -> str | None:
    """Give the day of a date, with or without a time, or of a Unix time in any unit. Anything else has none."""
    if match := re.match(r"\d{1,4}[-/.]\w{1,3}[-/.]\d{1,4}", moment):
        return match[0]
    if match := re.fullmatch(r"(\d{10})(\d{3}){0,3}([.,]\d*)?", moment):
        return str(int(match[1]) // 86_400)
    return None


def describe_skipped(skipped: Iterable[Skipped]) -> list[str]:
    """Give a sentence for each cause, the most frequent first."""
    places = defaultdict[str, list[Place]](list)
    for item in skipped:
        places[item.cause].append(item.place)
    return [
        f"Skipped {len(found):,}: {cause} ({'line ' if isinstance(found[0], int) else ''}{listing(found)})."
        for cause, found in sorted(places.items(), key=lambda item: -len(item[1]))
    ]


def printable(text: str) -> str:
    """Spell out control characters, which a terminal would obey."""
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)


def listing(items: Iterable[object], most: int = 6) -> str:
    names = [str(item) for item in items]
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
