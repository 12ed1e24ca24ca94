"""The bytes of everything stored: a label, a format version, and MessagePack with arrays. Never a pickle."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import msgpack
import numpy as np
from numpy.typing import NDArray

_ARRAY = 1
# The buffer grows as needed. The library's default is 256 KiB for every call.
_packer = partial(msgpack.Packer, buf_size=4096)  # type: ignore[call-arg]
_NAMED = {name: np.dtype(name) for name in "<f2 <f4 <f8 |i1 <i2 <i4 <i8 |u1 <u2 <u4 <u8 |b1".split()}  # noqa: SIM905
_TYPES = {dtype: name for name, dtype in _NAMED.items()}

MakeArray: TypeAlias = Callable[[np.dtype[Any], list[int], Any], NDArray[Any]]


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


def _array(dtype: np.dtype[Any], shape: list[int], values: bytes) -> NDArray[Any]:
    return np.ndarray(shape, dtype, values)


def pack_nested(content: Any, place: Callable[[NDArray[Any]], Any] = np.ndarray.tobytes) -> bytes:
    """An array is stored as its type, its shape and what `place` gives for it."""
    return _packer(default=partial(_pack_array, place)).pack(content)


def unpack_nested(packed: bytes, make_array: MakeArray = _array) -> Any:
    """Reverse `pack_nested`."""
    return msgpack.unpackb(packed, ext_hook=partial(_unpack_array, make_array))


def _pack_array(place: Callable[[NDArray[Any]], Any], value: object) -> Any:
    if isinstance(value, np.ndarray) and value.dtype in _TYPES:
        return msgpack.ExtType(_ARRAY, _packer().pack([_TYPES[value.dtype], value.shape, place(value)]))
    if isinstance(value, np.generic):
        return value.item()
    raise TypeError(f"Can't store a {type(value).__name__}.")


def _unpack_array(make_array: MakeArray, code: int, packed: bytes) -> NDArray[Any]:
    name, shape, placed = msgpack.unpackb(packed)
    if code != _ARRAY or name not in _NAMED:
        raise ValueError("Not an array of numbers.")
    return make_array(_NAMED[name], shape, placed)
