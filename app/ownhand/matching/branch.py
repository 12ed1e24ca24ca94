"""The part of a user's network that judges one input."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ownhand.inputs.base import Encoder, Input, Observation
from ownhand.matching.calibration import Curve, log_odds_at, scores_of, to_scores
from ownhand.network.activations import ActivationName, Array
from ownhand.network.model import Network

_KNOTS = 32  # a stored curve is padded to a multiple of this, so that users' templates have the same layout


@dataclass(frozen=True, slots=True, eq=False)
class Branch:
    spec: Input
    encoder: Encoder
    network: Network
    """Its weights are float16 values held as float64, so storing them loses nothing and batches don't alter sums."""
    curve: Curve
    people: int
    """How many other people the curve rests on."""
    owner_score: float
    """The median score that the owner is expected to get."""
    fits_nobody: bool
    """Several distinct people are enrolled, and hardly any is comparable with the user."""
    detailed: "Branch | None" = None
    """Of `spec.detailed`. Each of the two is calibrated by itself, so withholding the details gains nothing."""

    def score(self, observations: Sequence[Observation]) -> NDArray[np.float64]:
        """Give -log10 of the share of strangers expected to do as well on this input."""
        if self.detailed is None:
            return self._score(observations)
        has_details = np.array([self.detailed.encoder.objection(one) is None for one in observations])
        scores = np.empty(len(observations))
        for branch, chosen in ((self.detailed, has_details), (self, ~has_details)):
            if chosen.any():
                scores[chosen] = branch._score(list(compress(observations, chosen)))
        return scores

    def _score(self, observations: Sequence[Observation]) -> NDArray[np.float64]:
        return to_scores(self.curve, _outputs(self.encoder, self.network, observations))

    def state(self) -> list[Any]:
        network = [self.network.shape, self.network.activation, self.network.parameters.astype(np.float16)]
        curve = np.pad(self.curve, [(0, 0), (0, -self.curve.shape[1] % _KNOTS)], "edge")
        facts = np.array([self.people, self.owner_score, self.fits_nobody, self.curve.shape[1]], np.float64)
        return [self.encoder.state(), network, curve, facts, self.detailed and self.detailed.state()]

    @classmethod
    def restore(cls, spec: Input, state: list[Any]) -> Self:
        encoder, network, curve, facts, detailed = state
        people, owner_score, fits_nobody, knots = facts.tolist()
        parts = spec.encoder.restore(encoder), _network(*network), curve[:, : int(knots)]
        branch = cls(spec, *parts, int(people), owner_score, bool(fits_nobody))
        return replace(branch, detailed=cls.restore(spec.detailed, detailed)) if detailed and spec.detailed else branch

    def describe(self) -> dict[str, Any]:
        """Give all but this branch's own weights."""
        described: dict[str, Any] = {
            "kind": self.spec.kind,
            "encoder": self.encoder.state(),
            "activation": self.network.activation,
            "calibration": {"outputs": self.curve[0], "log_odds": self.curve[1], "people": self.people},
        }
        if self.detailed:
            network = self.detailed.network
            weights = {"layers": [layer._asdict() for layer in network.layers], "shortcut": network.shortcut}
            described["detailed"] = self.detailed.describe() | weights
        return described


class Scored(NamedTuple):
    score: float
    people: int
    """How many other people the score rests on."""


def score_stack(spec: Input, state: list[Any], observations: Sequence[Observation]) -> list[Scored] | None:
    """Score the n-th observation on the n-th of a stack of branches. Give None if they must be scored one by one."""
    encoder_state, network, curves, facts, detailed = state
    encoder = spec.encoder.restore(encoder_state)
    if detailed or any(map(encoder.objection, observations)):
        return None
    outputs = _outputs(encoder, _network(*network), observations).tolist()
    scores = scores_of(np.array(list(map(log_odds_at, curves, outputs))))
    return list(map(Scored, scores.tolist(), facts[:, 0].astype(int).tolist()))


def _network(shape: list[int], activation: ActivationName, parameters: Array) -> Network:
    return Network(shape, activation, parameters.astype(np.float64))


def _outputs(encoder: Encoder, network: Network, observations: Sequence[Observation]) -> Array:
    return network.weighted_sum(encoder.encode(observations).astype(np.float64))
