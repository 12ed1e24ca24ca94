"""A collection's definition: what is measured and how strict to be."""

import json
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Annotated, Any, NamedTuple, TypeAlias, TypeVar

from pydantic import BaseModel, Field, ValidationError

from ownhand.inputs.base import Input
from ownhand.inputs.kinds import AnyInput, default_target_fmr
from ownhand.matching.settings import NetworkChoice, NetworkSettings, choose_network
from ownhand.matching.template import template_format
from ownhand.service.errors import invalid
from ownhand.service.names import Slug
from ownhand.service.validation import Strict

MOST_INPUTS = 8
_ADJUSTABLE = {"min_samples", "columns"}
"""The fields of an input that don't change what is measured. A change that omits them keeps them."""
MOST_REJECTS = 100
LOWEST_TARGET, HIGHEST_TARGET = 1e-9, 0.5

TargetFmr: TypeAlias = Annotated[
    float,
    Field(ge=LOWEST_TARGET, le=HIGHEST_TARGET, description="The share of strangers' attempts to accept, at most."),
]
Inputs: TypeAlias = Annotated[
    dict[Slug, AnyInput], Field(min_length=1, max_length=MOST_INPUTS, json_schema_extra={"additionalProperties": False})
]
Days: TypeAlias = Annotated[int, Field(ge=1, le=36_500)]

Model = TypeVar("Model", bound=BaseModel)


class Lockout(Strict):
    after: int = Field(default=5, ge=1, le=MOST_REJECTS, description="From this many rejects in a row, each one locks.")
    wait_seconds: int = Field(default=30, ge=0, le=30 * 86_400, description="How long a lock lasts.")
    disable_after: int = Field(
        default=10, ge=1, le=MOST_REJECTS, description="This many in a row lock until `confirm` or `unlock`."
    )


class Retention(Strict):
    attempt_days: Days | None = Field(
        default=90, description="Attempt records are erased at this age. Null keeps them."
    )
    idle_days: Days | None = Field(default=None, description="A user not seen for this long is erased.")


class Progress(NamedTuple):
    """Of one input of a profile."""

    samples: int
    samples_needed: int


class Definition(BaseModel):
    """Every setting of a collection, with the defaults filled in."""

    inputs: Inputs
    target_fmr: TargetFmr
    network: NetworkSettings
    lockout: Lockout | None
    retention: Retention

    @cached_property
    def is_heavy(self) -> bool:
        return any(kind.is_heavy for kind in self.inputs.values())

    @cached_property
    def learns_from_others(self) -> bool:
        return any(kind.population_limit for kind in self.inputs.values())

    @cached_property
    def has_required_input(self) -> bool:
        return not all(kind.optional for kind in self.inputs.values())

    @cached_property
    def template_format(self) -> str:
        return template_format(self.inputs)

    @cached_property
    def minimums(self) -> str:
        return " ".join(f"{name}={kind.min_samples}" for name, kind in sorted(self.inputs.items()))

    def target_for(self, asked: float | None) -> float:
        if asked and asked > self.target_fmr:
            raise invalid("target_fmr", f"can only be stricter than the collection's, {self.target_fmr:g}.")
        return asked or self.target_fmr

    def progress(self, stored: str | None) -> dict[str, Progress]:
        """Read a profile's `inputs` column. An input that it lacks has no samples."""
        held = json.loads(stored or "{}")
        return {name: Progress(*held.get(name, (0, kind.min_samples))) for name, kind in self.inputs.items()}

    def built_for(self, *, has_template: bool, is_waiting: bool) -> str:
        """A template holds for one format. The count of samples that an input waits for holds for the minimums."""
        return " ".join([self.template_format] * has_template + [self.minimums] * is_waiting)

    @cached_property
    def up_to_date(self) -> list[str]:
        """The values of `built_for` that need no rebuilding."""
        return [self.template_format, self.minimums, self.built_for(has_template=True, is_waiting=True)]

    def measures_as(self, earlier: "Definition") -> bool:
        """Tell whether samples of the earlier definition are samples of this one. It may have more optional inputs."""
        kept = {name: kind for name, kind in self.inputs.items() if name in earlier.inputs or not kind.optional}
        now, then = (
            {name: kind.model_dump(exclude=_ADJUSTABLE) for name, kind in one.items()} for one in (kept, earlier.inputs)
        )
        return now == then


class CollectionChange(Strict):
    """At any depth, an omitted field keeps its value, or gets its default in a new collection."""

    inputs: Inputs | None = Field(default=None, description="What is measured, by name. A new collection needs it.")
    target_fmr: TargetFmr | None = None
    network: NetworkChoice | None = None
    lockout: Lockout | None = Field(default=None, description="Null turns it off.")
    retention: Retention | None = None

    def applied_to(self, current: Definition | None) -> Definition:
        inputs = self._inputs(current)
        try:
            network = choose_network(inputs, self.network, current.network if current else None)
        except ValueError as error:
            raise invalid("network", str(error)) from None
        return Definition(
            inputs=inputs,
            target_fmr=self.target_fmr or (current.target_fmr if current else default_target_fmr(inputs)),
            network=network,
            lockout=self._lockout(current.lockout if current else Lockout()),
            retention=_overlay(current.retention if current else Retention(), self.retention),
        )

    def _inputs(self, current: Definition | None) -> dict[str, Any]:
        held = current.inputs if current else {}
        if self.inputs is None:
            if not held:
                raise invalid("inputs", "is required for a new collection.")
            return held
        return {name: _with_held_fields(kind, held.get(name)) for name, kind in self.inputs.items()}

    def _lockout(self, current: Lockout | None) -> Lockout | None:
        if self.lockout is None:
            return None if "lockout" in self.model_fields_set else current
        lockout = _overlay(current or Lockout(), self.lockout)
        if lockout.disable_after >= lockout.after:
            return lockout
        if "disable_after" in self.lockout.model_fields_set:
            raise invalid("lockout.disable_after", f"must be at least lockout.after, which is {lockout.after}.")
        return lockout.model_copy(update={"disable_after": min(MOST_REJECTS, 2 * lockout.after)})


def _with_held_fields(kind: Input, held: Input | None) -> Input:
    if held is None or held.kind != kind.kind:
        return kind
    fields = kind.model_dump()
    for name, value in held.model_dump(include=(_ADJUSTABLE | {"optional"}) - kind.model_fields_set).items():
        with suppress(ValidationError):  # the names of columns don't outlive a change of size
            kind = type(kind).model_validate(fields | {name: value})
            fields[name] = value
    return kind


def _overlay(current: Model, change: Model | None) -> Model:
    return current.model_copy(update=change.model_dump(exclude_unset=True) if change else {})


@lru_cache(maxsize=256)
def definition_of(stored: str) -> Definition:
    """Parse a stored definition. The cache is keyed by the text itself, so it can't go stale."""
    return Definition.model_validate_json(stored)
