"""A print's features exist only against the claimed user's own prints, so the encoder holds those."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np

from ownhand.inputs.base import Encoder, Floats, Observation
from ownhand.inputs.fingerprint.comparing.evidence import compare
from ownhand.inputs.fingerprint.comparing.prints import Gallery, Print
from ownhand.inputs.fingerprint.parameters import SAME_FINGER

FEATURES = 7


class FingerprintEncoder(Encoder):
    version: ClassVar[int] = 3

    def __init__(self, references: Sequence[Observation]) -> None:
        self._references = list(references)
        self._gallery = Gallery([Print(reference) for reference in references])

    def encode(self, observations: Sequence[Observation]) -> Floats:
        return scaled(np.array([self.features(observation) for observation in observations]))

    def features(self, observation: Observation, left_out: int | None = None) -> Floats:
        """Give log-likelihood ratios for the network to weigh. The first, by itself, is the plain matcher."""
        comparison = compare(Print(observation), self._gallery)
        evidence = comparison.evidence
        ranked = [reference for reference in np.argsort(-evidence) if reference != left_out]
        evidence, of_probe = evidence[ranked], comparison.of_probe[ranked]
        plausibility = 0.5 + 0.5 * np.tanh(evidence / SAME_FINGER)
        features = [
            evidence[0],  # from the best reference,
            evidence[:2].min(),  # from the second best,
            evidence.mean(),  # and from the average one
            (of_probe * plausibility[:, None]).max(axis=0).sum(),  # each minutia on the reference that suits it best
            of_probe[0].sum(),  # on the best reference: the probe's minutiae,
            comparison.of_references[ranked[0]].sum(),  # the reference's,
            of_probe[0].clip(min=0).sum(),  # and only those with a partner
        ]
        return np.array(features, np.float32)

    def state(self) -> dict[str, Any]:
        return {"references": self._references}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        return cls(state["references"])


def scaled(features: Floats) -> Floats:
    """Level off far beyond any threshold, so that training attends to the doubtful prints."""
    return np.asarray(2 * features / np.hypot(features, 3 * SAME_FINGER), np.float32)
