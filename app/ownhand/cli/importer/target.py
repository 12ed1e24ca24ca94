"""The collection that a file goes into, and whether the file fits it."""

import unicodedata
from dataclasses import dataclass
from typing import Any

from ownhand.client import Client, CollectionNotFound, Forbidden, User, UserNotFound
from ownhand.errors import OwnhandError
from ownhand.evaluation.dataset import Definition
from ownhand.evaluation.readers.keys import stand_in_phrase


class ImportFailed(OwnhandError):
    """The import can't start, or can't go on."""


@dataclass(slots=True)
class Target:
    client: Client
    name: str
    profile: str | None
    inputs: Definition | None = None
    """None for a key that isn't admin, and so may not read them."""
    is_new: bool = False

    def state_of(self, user: str) -> User | None:
        try:
            return self.client.get_user(self.name, user, profile=self.profile)
        except UserNotFound:
            return None

    def prepare(self, found: Definition, asked: str | None) -> dict[str, str]:
        """Create the collection or check the file against it. Give its name for each of the file's inputs."""
        if asked is not None and len(found) > 1:
            raise ImportFailed(f"--input is for a file with one input, and this one has {described(found)}.")
        names = {name: name if asked is None else asked for name in found}
        if self.is_new:
            self.inputs = self.client.put_collection(self.name, {names[name]: found[name] for name in found}).inputs
        elif self.inputs is not None:
            if asked is None and len(found) == 1:
                names = {name: _counterpart(name, value, self.inputs) for name, value in found.items()}
            self._check({names[name]: value for name, value in found.items()}, self.inputs)
        return names

    def _check(self, found: Definition, held: Definition) -> None:
        for name, value in found.items():
            if name in held and _fits(value, held[name]):
                continue
            if any(_fits(value, other) for other in held.values()):
                advice = "Say which is meant with --input." if len(found) == 1 else "The names must be the same."
            elif value["kind"] == "vector" and any("size" in other for other in held.values()):
                advice = "Choose the columns with --features or --ignore, or name another collection."
            elif value["kind"] in ("vector", "fingerprint"):
                advice = "Name another collection."
            else:
                advice = "If the file was misread, pass --text or --phrase. Otherwise name another collection."
            raise ImportFailed(
                f"The file doesn't fit the collection {self.name!r}. The file has {described(found)}, "
                f"and the collection takes {described(held)}. {advice}"
            )


def find_target(client: Client, name: str, profile: str | None) -> Target:
    target = Target(client, name, profile)
    try:
        target.state_of("anybody")  # every key may ask this, and the answer shows whether the collection is there
    except CollectionNotFound:
        target.is_new = True
    try:
        target.inputs = client.get_collection(name).inputs
    except CollectionNotFound:
        target.is_new = True
    except Forbidden:
        if target.is_new:
            raise ImportFailed(f"There is no collection {name!r}, and only an admin key can create it.") from None
    return target


def _counterpart(name: str, value: dict[str, Any], held: Definition) -> str:
    """A table doesn't name its input, so the only one that it fits is meant."""
    fitting = [other for other in held if _fits(value, held[other])]
    return fitting[0] if len(fitting) == 1 and name not in held else name


def _fits(found: dict[str, Any], held: dict[str, Any]) -> bool:
    if (found["kind"], found.get("size")) != (held["kind"], held.get("size")):
        return False
    phrase, wanted = unicodedata.normalize("NFC", found.get("phrase") or ""), held.get("phrase") or ""
    return phrase in (wanted, stand_in_phrase(len(wanted)))


def described(inputs: Definition) -> str:
    return " and ".join(f"{name!r} ({_in_words(value)})" for name, value in inputs.items())


def _in_words(value: dict[str, Any]) -> str:
    match value:
        case {"kind": "vector", "size": size}:
            return f"a vector of {size} numbers"
        case {"kind": "keystroke", "phrase": str(phrase)}:
            return f"a phrase of {len(phrase)} keys" + f", {phrase!r}" * (phrase != stand_in_phrase(len(phrase)))
        case {"kind": "keystroke"}:
            return "each user's own text"
    return str(value["kind"]).replace("_", " ")
