"""What every kind of input supplies: extract, fit, encode and draw."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from ownhand.errors import OwnhandError
from ownhand.inputs.offline import Offline

Floats: TypeAlias = NDArray[np.float32]

Observation: TypeAlias = Floats
"""What is kept of one submitted value. Its shape is the kind's own business."""

Others: TypeAlias = Sequence[Sequence[Observation]]
"""Other people's observations of one input: a list a person, oldest first, never empty."""

Fault: TypeAlias = Literal["wrong_text", "too_short", "poor_quality", "no_timing", "automated"]


@dataclass(frozen=True, slots=True)
class Unusable:
    """Why a value can't be judged or enrolled. `detail` is a sentence for the integrator and never quotes the value."""

    reason: Fault
    detail: str
    retryable: bool = True
    """Whether asking the person for another sample can help. It can't if the fault is the integrator's."""


class MissingExtra(OwnhandError):
    """A value needs libraries that aren't installed. The message says how to install them."""


@dataclass(frozen=True, slots=True)
class Examples:
    """Encoded rows for training one user's network."""

    positives: Floats
    negatives: Floats
    strangers: Floats
    """Kept out of training, to calibrate on."""
    people: int
    """How many real people stand behind `strangers`."""
    shortcut: Floats
    """Weights that make the best plain matcher of the encoded features. Training starts from them."""
    rate_scale: float = 1.0
    """How like real samples the rows are. It scales the learning rate, so less keeps nearer to the plain matcher."""
    impostors: Floats | None = None
    """Synthetic strangers that owe nothing to other users. They limit how far company loosens a threshold."""
    impostor_weight: float = 1.0
    """In (0, 1]: a threshold lets in at most `target_fmr / impostor_weight` of the impostors."""
    negligible_fnmr: float = 0.0005
    """Company doesn't lower a threshold for the sake of less than about this share of the owner's attempts."""
    last_weight: float = 0.0
    """If not 0, the last feature is kept out of training, and added to the output with this weight.

    It is for a model fitted to real people. On synthetic examples, training would find it of no use.
    """


def evenly(observations: Sequence[Observation], count: int) -> list[Observation]:
    """Choose at most `count` from oldest to newest. As an excerpt, they show how a person changes between days."""
    positions = np.linspace(0, len(observations) - 1, min(count, len(observations)))
    return [observations[round(at)] for at in positions]


class Encoder(ABC):
    """Turns observations into the input of one user's network. It is kept in the template."""

    version: ClassVar[int] = 1
    """Raise it when the state or the training of this kind changes. Older templates are then retrained."""

    stackable: ClassVar[bool] = False
    """Whether `restore` also takes many users' states as one stack, to encode the n-th observation for the n-th user.

    See `matching.stacking.stack`. All that differs between such users must then be in arrays.
    """

    @abstractmethod
    def encode(self, observations: Sequence[Observation]) -> Floats:
        """Give one finite row of fixed length for each observation."""

    def objection(self, observation: Observation) -> Unusable | None:
        """Say why this user's network can't take the observation, such as a password of another length."""
        return None

    @abstractmethod
    def state(self) -> dict[str, Any]:
        """Give all that `restore` needs, as arrays, numbers, strings, lists and dicts."""

    @classmethod
    @abstractmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        """Rebuild an encoder that encodes exactly as the saved one did."""


Form: TypeAlias = Literal["phrase", "sentence", "signature"]


class Input(BaseModel, ABC):
    """One input as a collection declares it. Each kind is a subclass with a literal `kind` field."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    kind: str
    min_samples: int
    optional: bool = Field(default=False, description="Whether a sample may lack it, and be judged on the rest.")

    encoder: ClassVar[type[Encoder]]
    is_typing: ClassVar[bool] = False
    ambiguous_separation: ClassVar[float] = 1.0
    """Up to this separation, an id may be the user on another day as well as a stranger."""
    is_heavy: ClassVar[bool] = False
    """Extracting or encoding takes milliseconds or runs native code, so it is done in a worker process."""

    @property
    def population_limit(self) -> int:
        """How many other people one training reads, at most. At 0, a template doesn't depend on other users."""
        return 100

    @property
    def window(self) -> int:
        """How many of a user's latest observations are kept."""
        return 200

    @property
    def width(self) -> int:
        """About how long an encoded row is, to foresee what a network costs."""
        return 256

    @property
    def is_behaviour(self) -> bool:
        """Whether it shows how a person does something, which carries over from one of their devices to another."""
        return self.is_typing

    @property
    def prompt(self) -> tuple[Form, str | None] | None:
        """How the hosted page asks for a sample, and any phrase that it shows. None if it can't record one."""
        return None

    @property
    def detailed(self) -> "Input | None":
        """The same input, judged on details that only some observations have, such as touch.

        Once it needs no more samples it gets a branch of its own, which scores what its encoder doesn't object to.
        """
        return None

    def text_of(self, observation: Observation) -> Hashable:
        """Give what tells one of a user's own texts from another. None where there is no such text to change."""
        return None

    def excerpt(self, observations: Sequence[Observation]) -> list[Observation]:
        """Choose the bounded share of a user's observations that other users are trained against."""
        return list(observations[-32:])

    @abstractmethod
    def offline(self) -> Offline:
        """Give what `evaluate` and `import` need. Import it in the method, so that the server never loads it."""

    @abstractmethod
    def value_type(self) -> Any:
        """Give the type that pydantic checks a submitted value against, in strict mode."""

    @classmethod
    def general_value_type(cls) -> Any:
        """Give the type of this kind's values in any collection, for the API reference."""
        return cls.model_validate({}).value_type()

    @abstractmethod
    def extract(self, value: Any) -> Observation | Unusable:
        """Turn a value of `value_type` into an observation. A fault of the value is returned, never raised."""

    def misfits(self, observations: Sequence[Observation]) -> dict[int, Unusable]:
        """Find, by position, those of a user's observations that clearly don't belong with the rest."""
        return {}

    def samples_needed(self, observations: Sequence[Observation]) -> int:
        """Count the samples still to come before a template can be trained."""
        return max(0, self.min_samples - len(observations))

    def separations(self, people: Others) -> Floats:
        """Give the distance between each two ids, as a symmetric matrix. The first id is the user being trained.

        At most 1 means that two ids can't be told apart, and infinity that they didn't measure the same thing.
        A kind that reads other users must implement it, or none of them counts.
        """
        return np.full((len(people), len(people)), np.inf, np.float32)

    @abstractmethod
    def fit(self, own: Sequence[Observation], others: Others, rng: np.random.Generator) -> tuple[Encoder, Examples]:
        """Fit the user's encoder, and draw training examples through it. `own` is oldest first."""

    @property
    @abstractmethod
    def trace_type(self) -> np.dtype[Any]:
        """The type and shape of a trace."""

    @abstractmethod
    def trace(self, observation: Observation) -> NDArray[Any]:
        """Give a few numbers by which a copy is recognised."""

    @abstractmethod
    def is_copy(self, trace: NDArray[Any], earlier: NDArray[Any]) -> bool:
        """Tell whether `trace` is a near copy of any row of `earlier`, which has at least one."""
