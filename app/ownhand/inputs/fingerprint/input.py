"""The `fingerprint` kind of input."""

from collections.abc import Sequence
from itertools import compress
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from ownhand.inputs.base import Encoder, Examples, Floats, Input, Observation, Others, Unusable
from ownhand.inputs.fingerprint.copies import SKETCH_TYPE, is_same_capture, sketch
from ownhand.inputs.fingerprint.encoder import FEATURES, FingerprintEncoder
from ownhand.inputs.fingerprint.errors import PoorPrint, UnreadablePrint
from ownhand.inputs.fingerprint.examples import draw_examples
from ownhand.inputs.fingerprint.fingers import main_finger, separations
from ownhand.inputs.fingerprint.reading.values import Fingerprint, Value, read_value
from ownhand.inputs.offline import Offline

_REFERENCES = 8
"""Prints kept of a user. More cover more of the finger, and each slows every verify."""
_ANOTHER_FINGER = Unusable("poor_quality", "The user's other prints agree with each other, and this one matches none.")


class FingerprintInput(Input):
    """One finger, as an image or a minutiae record."""

    kind: Literal["fingerprint"] = "fingerprint"
    min_samples: int = Field(default=3, ge=1, le=_REFERENCES)

    encoder: ClassVar[type[Encoder]] = FingerprintEncoder
    is_heavy: ClassVar[bool] = True

    @property
    def population_limit(self) -> int:
        return 64

    @property
    def width(self) -> int:
        return FEATURES

    @property
    def window(self) -> int:
        return _REFERENCES

    def excerpt(self, observations: Sequence[Observation]) -> list[Observation]:
        """Prints that match no other, such as made-up records, aren't a person that a threshold could rest on."""
        finger = main_finger(observations)
        return [] if finger.is_contested else list(compress(observations, finger.members))[-3:]

    def offline(self) -> Offline:
        from ownhand.inputs.fingerprint.offline import describe

        return describe()

    def value_type(self) -> Any:
        return Value

    def extract(self, value: Fingerprint) -> Observation | Unusable:
        """Raise `MissingExtra` for an image that this installation can't read, which is no fault of the sample."""
        try:
            return read_value(value)
        except PoorPrint as fault:
            return Unusable("poor_quality", str(fault), retryable=not isinstance(fault, UnreadablePrint))

    def misfits(self, observations: Sequence[Observation]) -> dict[int, Unusable]:
        """Name the prints that don't match the main finger.

        Unless that finger has a majority, the prints may all be poor ones of it. Then only the least similar are named,
        as far as `min_samples` remain. The rest stay out of the template until a later print links them to it.
        """
        if not observations or (finger := main_finger(observations)).is_contested:
            return {}
        outside = [int(at) for at in finger.evidence.argsort() if not finger.members[at]]
        if 2 * len(outside) >= len(observations):
            outside = outside[: max(0, len(observations) - self.min_samples)]
        return dict.fromkeys(sorted(outside), _ANOTHER_FINGER)

    def samples_needed(self, observations: Sequence[Observation]) -> int:
        """Ask for one more while it is unclear which finger is meant."""
        return super().samples_needed(observations) or int(main_finger(observations).is_contested)

    def separations(self, people: Others) -> Floats:
        return separations(people)

    def fit(self, own: Sequence[Observation], others: Others, rng: np.random.Generator) -> tuple[Encoder, Examples]:
        """Only prints of the main finger become references, so one of another finger can't open the template."""
        latest = own[-_REFERENCES:]
        references = list(compress(latest, main_finger(latest).members))
        encoder = FingerprintEncoder(references)
        return encoder, draw_examples(encoder, references, others, rng)

    @property
    def trace_type(self) -> np.dtype[Any]:
        return SKETCH_TYPE

    def trace(self, observation: Observation) -> NDArray[Any]:
        return sketch(observation)

    def is_copy(self, trace: NDArray[Any], earlier: NDArray[Any]) -> bool:
        return is_same_capture(trace, earlier)
