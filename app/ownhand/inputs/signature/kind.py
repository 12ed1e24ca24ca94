"""The `signature` kind of input."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from ownhand.inputs.base import Encoder, Examples, Form, Input, Observation, Others, Unusable
from ownhand.inputs.offline import Offline
from ownhand.inputs.signature.comparison import ASPECTS
from ownhand.inputs.signature.copies import OUTLINE_TYPE, is_same_drawing, is_too_simple, outline
from ownhand.inputs.signature.encoder import SignatureEncoder
from ownhand.inputs.signature.examples import fit_signatures
from ownhand.inputs.signature.strokes import Strokes, read_strokes

_TOO_SIMPLE = Unusable("too_short", "The drawing is a simple curve or a loop, not a signature.")
_REFERENCES = 10
"""Every signature in the window is a reference. More follow the owner's habits better, and each slows every verify."""


class SignatureInput(Input):
    """A signature drawn with a finger, a pen or a mouse."""

    kind: Literal["signature"] = "signature"
    min_samples: int = Field(default=5, ge=3, le=_REFERENCES)

    encoder: ClassVar[type[Encoder]] = SignatureEncoder
    is_heavy: ClassVar[bool] = True

    @property
    def population_limit(self) -> int:
        """Other people's signatures are far easier to refuse than forgeries, so they could only loosen a threshold."""
        return 0

    @property
    def width(self) -> int:
        return len(ASPECTS)

    @property
    def window(self) -> int:
        return _REFERENCES

    def excerpt(self, observations: Sequence[Observation]) -> list[Observation]:
        return []

    def offline(self) -> Offline:
        from ownhand.inputs.signature.offline import describe

        return describe()

    @property
    def prompt(self) -> tuple[Form, None]:
        return "signature", None

    @property
    def is_behaviour(self) -> bool:
        return True

    def value_type(self) -> Any:
        return Strokes

    def extract(self, value: Strokes) -> Observation | Unusable:
        observation = read_strokes(value)
        return _TOO_SIMPLE if not isinstance(observation, Unusable) and is_too_simple(observation) else observation

    def fit(self, own: Sequence[Observation], others: Others, rng: np.random.Generator) -> tuple[Encoder, Examples]:
        return fit_signatures(own[-_REFERENCES:], rng)

    @property
    def trace_type(self) -> np.dtype[Any]:
        return OUTLINE_TYPE

    def trace(self, observation: Observation) -> NDArray[Any]:
        return outline(observation)

    def is_copy(self, trace: NDArray[Any], earlier: NDArray[Any]) -> bool:
        return is_same_drawing(trace, earlier)
