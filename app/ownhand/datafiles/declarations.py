"""The inputs that a file declares, and whether they fit a collection's."""

import re
import shlex
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from statistics import mode
from typing import Any, TypeAlias

from pydantic import TypeAdapter, ValidationError

from ownhand.datafiles.dataset import DataError, Dataset, Definition, listing
from ownhand.inputs.base import Input, MissingExtra, Unusable
from ownhand.inputs.keystroke.offline import stand_in_phrase
from ownhand.inputs.kinds import AnyInput

Conversion: TypeAlias = Callable[[Any], Any]

SAMPLES_TRIED = 20
LEAST_USABLE = 0.25
"""With a smaller share of usable samples, the file is of something else, and those passed by chance."""


def parse_inputs(definition: Definition) -> dict[str, Input]:
    try:
        return dict(TypeAdapter(dict[str, AnyInput]).validate_python(definition))
    except ValidationError as error:
        fault = error.errors()[0]
        raise DataError(f"The service can't take this input's {fault['loc'][-1]}: {fault['msg']}.") from error


def described(definition: Definition) -> str:
    return " and ".join(f"{name!r} ({kind.offline().label})" for name, kind in parse_inputs(definition).items())


def fits(found: dict[str, Any], held: dict[str, Any]) -> bool:
    """Tell whether the values of a file's input can be enrolled as a collection's input."""
    if (found["kind"], found.get("size")) != (held["kind"], held.get("size")):
        return False
    return unicodedata.normalize("NFC", found.get("phrase") or "") == (held.get("phrase") or "")


def advice(found: dict[str, Any], held: Definition) -> str:
    """Say what to do about a file's input that fits none of a collection's."""
    if "size" in found and any("size" in other for other in held.values()):
        return "Choose the columns with --features or --ignore, or name another collection."
    if (phrase := found.get("phrase")) and phrase == stand_in_phrase(len(phrase)):
        return "The file doesn't spell its phrase. If it is the collection's, say so with --phrase."
    if parse_inputs({"found": found})["found"].is_typing:
        return "If the file was misread, pass --text or --phrase. Otherwise name another collection."
    return "Name another collection."


def conversion(
    found: dict[str, Any], columns: list[str], held: dict[str, Any] | None, is_order_known: bool
) -> Conversion:
    """Give what turns a file's values into the collection's. `held` is None if the API key may not read it.

    `is_order_known` means that the file's order of columns is right, if the collection has no names to go by.
    """
    if columns and (wanted := (held or {}).get("columns")):
        return partial(_reordered, _positions(columns, wanted))
    if "columns" in found and not is_order_known:
        reason = "Only an admin key can read" if held is None else "The collection doesn't record"
        raise DataError(
            f"{reason} the names of its features, so the file's columns can't be matched to them. Give them in the "
            f"collection's order. If that is the file's, pass --features {shlex.quote(','.join(columns))}."
        )
    if held is None and "phrase" in found:
        return partial(_with_keys, found["phrase"])
    return lambda value: value


def _positions(columns: list[str], wanted: list[str]) -> list[int]:
    """Find each wanted column in the file, whatever its letter case and spacing."""
    places = defaultdict[str, list[int]](list)
    for at, name in enumerate(columns):
        places[_bare(name)].append(at)
    positions = [places[_bare(name)].pop(0) for name in wanted if places[_bare(name)]]
    if unmatched := [columns[at] for left in places.values() for at in left]:
        raise DataError(
            f"The file has the columns {listing(unmatched)}, which aren't among the collection's features: "
            f"{listing(wanted, 12)}. Rename them, or name another collection."
        )
    return positions


def _bare(name: str) -> str:
    return re.sub(r"[\s_]+", "", name.casefold())


def _reordered(positions: list[int], vector: list[float]) -> list[float]:
    return [vector[at] for at in positions]


def _with_keys(phrase: str, events: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Name the keys, so that the service notices if its phrase is another of the same length."""
    keys = ("Enter" if character == "\n" else character for character in phrase)
    if len(events) not in (len(phrase), len(phrase.removesuffix("\n"))):
        return events
    return [{"key": key} | event for key, event in zip(keys, events, strict=False)]


def check_usable(dataset: Dataset) -> None:
    """Try samples from all over the file, and raise a DataError if the service could use hardly any."""
    entries = dataset.entries()
    for name, kind in parse_inputs(dataset.inputs).items():
        values = [entry.values[name] for entry in entries if name in entry.values]
        tried = values[:: max(1, len(values) // SAMPLES_TRIED)]
        check, faults = TypeAdapter[Any](kind.value_type()), []
        for value in tried:
            # The service names a malformed value's fault, and may have an extra that is missing here.
            with suppress(ValidationError, MissingExtra):
                if isinstance(extracted := kind.extract(check.validate_python(value())), Unusable):
                    faults.append(extracted.detail)
        if len(faults) > (1 - LEAST_USABLE) * len(tried):
            raise DataError(
                f"No collection was made. The samples were read as {described({name: dataset.inputs[name]})}, but "
                f"{len(faults)} of the {len(tried)} that were tried can't be used. {mode(faults)}"
            )
