"""Stores nested arrays as a layout and one run of values, so that those of many users can be read as one stack.

A NumPy call on a few dozen numbers takes no longer than on a thousand. So users whose templates have the same layout
are scored together, for little more than the cost of one.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ownhand.matching.packing import pack_nested, unpack_nested

_ALIGNMENT = 8


class Flattened(NamedTuple):
    layout: bytes
    """The content, with each array's type, shape and offset in place of the array."""
    values: bytes


def flatten(content: Any) -> Flattened:
    values = bytearray()

    def append(array: NDArray[Any]) -> int:
        offset = len(values)
        values.extend(array.tobytes() + bytes(-array.nbytes % _ALIGNMENT))
        return offset

    return Flattened(pack_nested(content, append), bytes(values))


def unflatten(stored: Flattened) -> Any:
    return unpack_nested(stored.layout, lambda dtype, shape, offset: np.ndarray(shape, dtype, stored.values, offset))


def stack(stored: Sequence[Flattened]) -> Any:
    """Unflatten contents of one layout. Each array gains an axis for them before its last two, as `matmul` expects."""
    return unpack_nested(stored[0].layout, partial(_stacked, b"".join([one.values for one in stored]), len(stored)))


def _stacked(values: bytes, count: int, dtype: np.dtype[Any], shape: list[int], offset: int) -> NDArray[Any]:
    strides = list(np.ndarray(shape, dtype, values, offset).strides)
    shape.insert(-2, count)
    strides.insert(-2, len(values) // count)
    return np.ndarray(shape, dtype, values, offset, strides)
