"""A print's features exist only against the claimed user's own prints, so the encoder holds those."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from ownhand.inputs.base import Encoder, Floats, Observation
from ownhand.inputs.fingerprint.comparison import compare
from ownhand.inputs.fingerprint.prints import Gallery, Print

SHORTCUT = np.array([1.0, 0.5, 0.5], np.float32)
"""The plain matcher, on the evidence from the best reference, from the second best, and from the average one."""
_AMPLE = 20.0
"""Features level off past this much evidence, so that in fusion a perfect print can't make up for another input.
Lower also lowers the highest score that a print can reach."""


class FingerprintEncoder(Encoder):
    def __init__(self, references: Sequence[Observation]) -> None:
        self._references = list(references)
        self._gallery = Gallery([Print(reference) for reference in references])

    def evidence(self, observations: Sequence[Observation]) -> Floats:
        """Give a row for each observation, with a column for each reference."""
        rows = [compare(Print(observation), self._gallery) for observation in observations]
        return np.array(rows, np.float32).reshape(-1, len(self._references))

    def encode(self, observations: Sequence[Observation]) -> Floats:
        return summarise(self.evidence(observations))

    def state(self) -> dict[str, Any]:
        return {"references": self._references}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        return cls(state["references"])


def summarise(evidence: Floats) -> Floats:
    """Turn the evidence from any number of references into features that mean the same for every user."""
    ranked = np.sort(evidence, axis=1)[:, ::-1]
    features = np.array([ranked[:, 0], ranked[:, :2].min(axis=1), ranked.mean(axis=1)]).T
    return np.asarray(2 * features / np.hypot(features, _AMPLE), np.float32)
