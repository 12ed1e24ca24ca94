"""One user's template: a network with a calibrated branch for each input."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ownhand.inputs.base import Input, Observation, Unusable
from ownhand.matching.branch import Branch, Scored, score_stack
from ownhand.matching.calibration import is_calibrated
from ownhand.matching.fusion import fuse
from ownhand.matching.packing import Format, FormatError
from ownhand.matching.stacking import Flattened, flatten, stack, unflatten

_FORMAT = Format("template", 4)
_NOT_LEARNED = Unusable("too_short", "The sample has no input that this user has enrolled.")


def template_format(inputs: Mapping[str, Input]) -> str:
    """Name the versions that this release trains and reads. A template of any others is retrained before it is used."""
    return " ".join([str(_FORMAT.version), *sorted({f"{one.kind}:{one.encoder.version}" for one in inputs.values()})])


@dataclass(frozen=True, slots=True, eq=False)
class Template:
    branches: dict[str, Branch]
    """By input name. An optional input has none until it has enough samples."""
    same_person: list[int] = field(default_factory=list)
    """Positions among the others that it was trained with, of ids that look like this user. It isn't stored."""

    @property
    def shape(self) -> list[int]:
        """Layer sizes, from input to output, with the branches side by side."""
        layers = zip_longest(*(branch.network.shape[:-1] for branch in self.branches.values()), fillvalue=0)
        return [*map(sum, layers), 1]

    @property
    def people(self) -> int:
        """How many other people the least supported branch is calibrated on."""
        return min(branch.people for branch in self.branches.values())

    @property
    def fits_nobody(self) -> bool:
        """Tell whether, in some input, the user is unlike nearly everybody enrolled."""
        return any(branch.fits_nobody for branch in self.branches.values())

    @property
    def owner_score(self) -> float:
        """The score that the owner's typical sample is expected to get. A threshold above it is out of their reach."""
        usual = [branch.owner_score for branch in self.branches.values()]
        return float(fuse(list(self.branches.values()), list(np.c_[usual]))[0])

    def judge(self, samples: Sequence[Mapping[str, Observation] | Unusable]) -> list[float | Unusable]:
        """Give each sample's score, or why it has none. A score is -log10 of the share of strangers who do as well.

        Each is scored on the inputs that it has, so every subset holds the target by itself.
        """
        results: dict[int, float | Unusable] = {}
        groups: dict[tuple[str, ...], dict[int, Mapping[str, Observation]]] = {}
        for position, sample in enumerate(samples):
            if isinstance(sample, Unusable):
                results[position] = sample
            elif isinstance(names := self._inputs_to_score(sample), Unusable):
                results[position] = names
            else:
                groups.setdefault(names, {})[position] = sample
        for names, group in groups.items():
            scores = [self.branches[name].score([sample[name] for sample in group.values()]) for name in names]
            results.update(zip(group, fuse([self.branches[name] for name in names], scores).tolist(), strict=True))
        return [results[position] for position in range(len(samples))]

    def score(self, samples: Sequence[Mapping[str, Observation] | Unusable]) -> NDArray[np.float64]:
        """As `judge`, with minus infinity for a sample that has no score."""
        return np.array([-np.inf if isinstance(one, Unusable) else one for one in self.judge(samples)])

    def _inputs_to_score(self, sample: Mapping[str, Observation]) -> tuple[str, ...] | Unusable:
        """An optional input that its branch objects to is only left out, as long as another remains."""
        found = {name: one.encoder.objection(sample[name]) for name, one in self.branches.items() if name in sample}
        objections = {name: why for name, why in found.items() if why}
        required = [why for name, why in objections.items() if not self.branches[name].spec.optional]
        if required or len(objections) == len(found):
            return next(iter(required or objections.values()), _NOT_LEARNED)
        return tuple(name for name in found if name not in objections)

    def calibrated(self, target_fmr: float) -> bool:
        """Tell whether enough other people stand behind the threshold for this target."""
        return is_calibrated(self.people, target_fmr)

    def to_bytes(self) -> bytes:
        return _FORMAT.pack(
            flatten([[name, one.spec.kind, one.encoder.version, one.state()] for name, one in self.branches.items()])
        )

    @classmethod
    def from_bytes(cls, packed: bytes, inputs: Mapping[str, Input]) -> Self:
        """Reverse `to_bytes`. Raises FormatError for damaged bytes, or a template of other inputs."""
        with _reading():
            states = _states(unflatten(_flattened(packed)), inputs)
            return cls({name: Branch.restore(inputs[name], state) for name, state in states.items()})

    def describe(self) -> dict[str, Any]:
        """Give all that the template holds, ready for JSON. Weights are listed branch after branch."""
        networks = {name: branch.network for name, branch in self.branches.items()}
        described = {
            "inputs": {name: branch.describe() for name, branch in self.branches.items()},
            "shape": self.shape,
            "layers": [{"input": name, **layer._asdict()} for name, one in networks.items() for layer in one.layers],
            "shortcut": [weight for one in networks.values() if one.shortcut is not None for weight in one.shortcut],
        }
        return {key: _plain(value) for key, value in described.items()}


def can_score_together(inputs: Mapping[str, Input]) -> bool:
    return [spec.encoder.stackable for spec in inputs.values()] == [True]


def score_together(
    inputs: Mapping[str, Input], packed: Sequence[bytes], samples: Sequence[Mapping[str, Observation]]
) -> list[Scored | None]:
    """Score the n-th sample on the n-th template, as `Template.judge` would. Templates of one layout share the work.

    None is for a sample that needs `Template` itself: one with touch, say, or beside one that is objected to.
    """
    scored: list[Scored | None] = [None] * len(packed)
    ((name, spec),) = inputs.items()
    with _reading():
        stored = list(map(_flattened, packed))
        groups: dict[bytes, list[int]] = {}
        for position, one in enumerate(stored):
            groups.setdefault(one.layout, []).append(position)
        for positions in groups.values():
            state = _states(stack([stored[at] for at in positions]), inputs)[name]
            found = score_stack(spec, state, [samples[at][name] for at in positions])
            for position, result in zip(positions, found or (), strict=False):
                scored[position] = result
    return scored


def _flattened(packed: bytes) -> Flattened:
    return Flattened(*_FORMAT.unpack(packed))


def _states(content: list[Any], inputs: Mapping[str, Input]) -> dict[str, list[Any]]:
    """Give the state of each input's branch."""
    versions = {name: (kind, version) for name, kind, version, _ in content}
    trained = {name: spec for name, spec in inputs.items() if name in versions or not spec.optional}
    if versions != {name: (spec.kind, spec.encoder.version) for name, spec in trained.items()}:
        raise FormatError("The template was trained on other inputs, or by another version of their encoders.")
    return {name: state for name, _, _, state in content}


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except FormatError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise FormatError("The template is damaged.") from error


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value
