"""Recognising a copy of one of a user's enrolment samples or latest attempts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ownhand.inputs.base import Input, Observation
from ownhand.inputs.keys.replay import trace_of as typing_trace
from ownhand.matching.packing import Format

Trace: TypeAlias = dict[str, NDArray[Any]]
"""Of one sample, by input name."""

Traces: TypeAlias = dict[str, bytes]
"""By input name, rows of its `trace_type`, oldest first. Bytes are quicker to store and join than small arrays."""

# Accepted attempts are remembered apart from the rest, so that a run of failures can't push out a sample that passes.
RECENT_ACCEPTED = 32
RECENT_OTHERS = 16

_TRACES = Format("traces", 2, oldest=1)
_RECENT = Format("recent", 2, oldest=1)


def trace_of(inputs: Mapping[str, Input], sample: Mapping[str, Observation]) -> Trace:
    return {name: inputs[name].trace(observation) for name, observation in sample.items()}


def pack_traces(inputs: Mapping[str, Input], observations: Mapping[str, Sequence[Observation]]) -> bytes:
    return _TRACES.pack(
        {name: b"".join([inputs[name].trace(one).tobytes() for one in held]) for name, held in observations.items()}
    )


def unpack_traces(inputs: Mapping[str, Input], packed: bytes) -> Traces:
    return _upgraded(inputs, _TRACES.unpack(packed))


def rows_of(spec: Input, traces: bytes) -> NDArray[Any]:
    return np.frombuffer(traces, spec.trace_type)


def is_replay(inputs: Mapping[str, Input], sample: Trace, earlier: Sequence[Traces]) -> bool:
    """Tell whether any input of the sample is a copy."""
    for name, trace in sample.items():
        known = b"".join([traces.get(name, b"") for traces in earlier])
        if known and inputs[name].is_copy(trace, rows_of(inputs[name], known)):
            return True
    return False


@dataclass(slots=True)
class Recent:
    """The traces of a user's latest attempts."""

    accepted: Traces
    others: Traces

    def remember(self, sample: Trace, *, accepted: bool) -> None:
        traces, most = (self.accepted, RECENT_ACCEPTED) if accepted else (self.others, RECENT_OTHERS)
        for name, row in sample.items():
            traces[name] = traces.get(name, b"")[(1 - most) * row.nbytes :] + row.tobytes()

    def to_bytes(self) -> bytes:
        return _RECENT.pack([self.accepted, self.others])

    @classmethod
    def from_bytes(cls, inputs: Mapping[str, Input], packed: bytes) -> Self:
        accepted, others = _RECENT.unpack(packed)
        return cls(_upgraded(inputs, accepted), _upgraded(inputs, others))


def _upgraded(inputs: Mapping[str, Input], traces: dict[str, Any]) -> Traces:
    """Version 1 holds arrays, and a typing's timings in full."""
    for name, rows in traces.items():
        if not isinstance(rows, bytes):
            if inputs[name].is_typing:
                rows = np.array([typing_trace(row, *inputs[name].trace_type.shape) for row in rows])
            traces[name] = rows.tobytes()
    return traces
