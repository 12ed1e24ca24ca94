"""Any fixed-length features: a face or voice embedding, gait, touch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, FiniteFloat

from ownhand.inputs.base import Encoder, Examples, Floats, Input, Observation, Others
from ownhand.inputs.deviation import deviations, fit_deviations


@dataclass(frozen=True, slots=True)
class VectorEncoder(Encoder):
    centre: Floats
    scale: Floats

    def encode(self, observations: Sequence[Observation]) -> Floats:
        return deviations(np.array(observations), self.centre, self.scale)

    def state(self) -> dict[str, Any]:
        return {"centre": self.centre, "scale": self.scale}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        return cls(**state)


class VectorInput(Input):
    """A list of numbers of one length."""

    kind: Literal["vector"] = "vector"
    size: int = Field(ge=1, le=4096, description="How many numbers a sample has.")
    min_samples: int = Field(default=3, ge=1, le=32, description="Samples needed before a template is trained.")

    encoder: ClassVar[type[Encoder]] = VectorEncoder

    def value_type(self) -> Any:
        return Annotated[list[FiniteFloat], Field(min_length=self.size, max_length=self.size)]

    def extract(self, value: Any) -> Observation:
        return np.clip(value, -1e15, 1e15).astype(np.float32)

    def fit(self, own: Sequence[Observation], others: Others, rng: np.random.Generator) -> tuple[Encoder, Examples]:
        rows = np.array(own)
        prior = np.full(self.size, 0.5 * np.median(np.abs(rows)), np.float32)
        centre, scale, examples = fit_deviations(rows, [np.array(person) for person in others], prior, rng)
        return VectorEncoder(centre, scale), examples

    def trace(self, observation: Observation) -> NDArray[Any]:
        return observation[:: -(-self.size // 16)]

    def is_copy(self, trace: NDArray[Any], earlier: NDArray[Any]) -> bool:
        return len(np.unique(trace)) >= 8 and bool((np.abs(earlier - trace) <= 1e-4 * np.abs(trace)).all(axis=1).any())
