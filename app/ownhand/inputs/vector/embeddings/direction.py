"""The encoder for embeddings, in which identity is a direction, and the plain matcher is the cosine."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ownhand.inputs.base import Floats
from ownhand.inputs.vector import parameters
from ownhand.inputs.vector.embeddings.space import Space
from ownhand.inputs.vector.geometry import Doubles, direction, unit


@dataclass(frozen=True, slots=True)
class Direction:
    space: Space
    radius: float
    """Shorter offsets aren't stretched to length 1, so that an average of many people stays near nobody."""
    references: Floats
    """The mean direction of each of the user's habits."""

    def encode(self, rows: Doubles) -> Floats:
        placed = unit(self.space.offsets(direction(rows)), self.radius)
        return features(self.cosines(placed), placed)

    def cosines(self, placed: Doubles) -> Doubles:
        """Give each row's cosine with the nearest habit."""
        return np.asarray((placed @ self.references.T).max(axis=1))

    def state(self) -> dict[str, Any]:
        axes = self.space.axes.astype(np.float16)
        return {"centre": self.space.centre, "axes": axes, "radius": self.radius, "references": self.references}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        return cls(Space(state["centre"], state["axes"].astype(np.float32)), state["radius"], state["references"])


def features(cosines: Doubles, placed: Doubles | Floats) -> Floats:
    return np.concatenate([parameters.COSINE_GAIN * cosines[:, None], placed], axis=1, dtype=np.float32)
