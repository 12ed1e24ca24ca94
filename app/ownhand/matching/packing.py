"""The bytes of everything stored: a label, a format version, and MessagePack with arrays. Never a pickle."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import msgpack
import numpy as np
from numpy.typing import NDArray

_ARRAY = 1
# The buffer grows as needed. The library's default is 256 KiB for every call.
_packer = partial(msgpack.Packer, buf_size=4096)  # type: ignore[call-arg]
_TYPES = frozenset({"<f2", "<f4", "<f8", "|i1", "<i2", "<i4", "<i8", "|u1", "<u2", "<u4", "<u8", "|b1"})


class FormatError(ValueError):
    """The bytes aren't what was expected, or are of a format that this release doesn't know."""


class Format(NamedTuple):
    """One sort of stored value. Raise its version whenever the content changes its shape or its meaning."""

    label: str
    version: int
    oldest: int | None = None
    """The oldest version that is still read, if that isn't `version`."""

    def pack(self, content: Any) -> bytes:
        """Serialise dicts, lists, strings, numbers, bytes and arrays of numbers."""
        return pack_nested([self.label, self.version, content])

    def unpack(self, packed: bytes) -> Any:
        """Reverse `pack`. Arrays come back read-only."""
        try:
            label, version, content = unpack_nested(packed)
        except (ValueError, TypeError) as error:
            raise FormatError(f"The {self.label} is damaged.") from error
        if label != self.label or version not in range(self.oldest or self.version, self.version + 1):
            raise FormatError(f"Expected a {self.label} of format {self.version}.")
        return content


def _array(dtype: str, shape: list[int], values: bytes) -> NDArray[Any]:
    return np.ndarray(shape, dtype, values)


def pack_nested(content: Any, place: Callable[[NDArray[Any]], Any] = np.ndarray.tobytes) -> bytes:
    """An array is stored as its type, its shape and what `place` gives for it."""

    def pack_array(value: object) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, np.ndarray) and (dtype := value.dtype.str) in _TYPES:
            return msgpack.ExtType(_ARRAY, _packer().pack([dtype, value.shape, place(value)]))
        raise TypeError(f"Can't store a {type(value).__name__}.")

    return _packer(default=pack_array).pack(content)


def unpack_nested(packed: bytes, make_array: Callable[[str, list[int], Any], NDArray[Any]] = _array) -> Any:
    """Reverse `pack_nested`."""

    def unpack_array(code: int, packed: bytes) -> Any:
        dtype, shape, placed = msgpack.unpackb(packed)
        if code != _ARRAY or dtype not in _TYPES:
            raise ValueError("Not an array of numbers.")
        return make_array(dtype, shape, placed)

    return msgpack.unpackb(packed, ext_hook=unpack_array)
