"""The `vector` input: its declaration, and the choice between its two encoders."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, FiniteFloat, model_validator

from ownhand.inputs.base import Encoder, Examples, Floats, Input, Observation, Others, evenly
from ownhand.inputs.offline import Offline
from ownhand.inputs.variation.separation import separations
from ownhand.inputs.vector import copies, parameters
from ownhand.inputs.vector.embeddings.detection import is_embedding
from ownhand.inputs.vector.embeddings.direction import Direction
from ownhand.inputs.vector.embeddings.examples import fit_direction
from ownhand.inputs.vector.features.measurements import Measurements, comparable, fit_measurements
from ownhand.inputs.vector.geometry import Doubles, direction
from ownhand.inputs.vector.strays import near_the_rest

_LARGEST = 1e36  # leaves room to add and subtract in float32
_WINDOW_NUMBERS = 65_536  # 256 KB kept of a user
_EXCERPT_NUMBERS = 8_192  # 32 KB read of each other person


@dataclass(frozen=True, slots=True)
class VectorEncoder(Encoder):
    version: ClassVar[int] = 4

    model: Direction | Measurements

    def encode(self, observations: Sequence[Observation]) -> Floats:
        return self.model.encode(np.array(observations, np.float64))

    def state(self) -> dict[str, Any]:
        return {"direction" if isinstance(self.model, Direction) else "measurements": self.model.state()}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        if "direction" in state:
            return cls(Direction.restore(state["direction"]))
        return cls(Measurements.restore(state["measurements"]))


class VectorInput(Input):
    """A list of numbers of one length: an embedding, or raw features in any units."""

    kind: Literal["vector"] = "vector"
    size: int = Field(ge=1, le=4096, description="How many numbers a sample has.")
    min_samples: int = Field(default=3, ge=1, le=200, description="Samples needed before a template is trained.")
    columns: list[Annotated[str, Field(max_length=200)]] | None = Field(
        default=None,
        exclude_if=lambda columns: columns is None,
        description="A name for each number, by which `ownhand import` matches a file's columns. Scores ignore it.",
    )

    encoder: ClassVar[type[Encoder]] = VectorEncoder

    @model_validator(mode="after")
    def _one_name_each(self) -> Self:
        if self.columns is not None and len(self.columns) != self.size:
            raise ValueError("`columns` needs one name for each of the `size` numbers")
        return self

    @property
    def window(self) -> int:
        return max(self.min_samples, min(super().window, _WINDOW_NUMBERS // self.size))

    @property
    def width(self) -> int:
        return 3 * self.size + 1

    def excerpt(self, observations: Sequence[Observation]) -> list[Observation]:
        return evenly(observations, min(100, _EXCERPT_NUMBERS // self.size))

    def offline(self) -> Offline:
        from ownhand.inputs.vector.offline import describe

        return describe(self.size)

    def value_type(self) -> Any:
        return Annotated[list[FiniteFloat], Field(min_length=self.size, max_length=self.size)]

    @classmethod
    def general_value_type(cls) -> Any:
        return list[float]

    def extract(self, value: Any) -> Observation:
        return np.array(value, np.float64).clip(-_LARGEST, _LARGEST).astype(np.float32)

    def separations(self, people: Others) -> Floats:
        own, *others = (np.array(person, np.float64) for person in people)
        own = _without_strays(own)
        return separations([*map(direction, (own, *others))] if is_embedding(own) else comparable(own, others))

    def fit(self, own: Sequence[Observation], others: Others, rng: np.random.Generator) -> tuple[Encoder, Examples]:
        rows, *people = (np.array(person, np.float64) for person in (own, *others))
        rows = _without_strays(rows)
        fit = fit_direction if is_embedding(rows) else fit_measurements
        model, examples = fit(rows, people, rng)
        return VectorEncoder(model), examples

    @property
    def trace_type(self) -> np.dtype[Any]:
        return copies.TRACE_TYPE

    def trace(self, observation: Observation) -> NDArray[Any]:
        return copies.trace(observation)

    def is_copy(self, trace: NDArray[Any], earlier: NDArray[Any]) -> bool:
        return copies.is_copy(trace, earlier)


def _without_strays(own: Doubles) -> Doubles:
    """Leave out the user's stray samples. An embedding's lie at much the same distances, so a stray shows sooner."""
    own = own[own.any(axis=1)] if own.any() and own.shape[1] >= parameters.SHORTEST_EMBEDDING else own
    if is_embedding(own):
        return own[near_the_rest(direction(own), parameters.STRAY_EMBEDDING)]
    return own[near_the_rest(own, parameters.STRAY)]
