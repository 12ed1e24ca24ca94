"""From Python values to a request's path, query and body."""

import json
from base64 import b64encode
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote, urlencode

from .errors import invalid

LONGEST_NAME = 255


def segment(field: str, name: object) -> str:
    """Give the one step of a path that stands for this name, whatever it holds."""
    if not isinstance(name, str):  # str() would make everybody whose id is None one user
        raise invalid(field, f"must be a str, not {type(name).__name__}.")
    if not 0 < len(name) <= LONGEST_NAME:
        raise invalid(field, f"must have 1 to {LONGEST_NAME} characters.")
    if "/" in name:
        raise invalid(field, "must hold no `/`.")
    # Bare, `.` and `..` would be resolved as they are in a file's path. The service names a lone surrogate as a fault.
    return quote(name, safe="", errors="surrogatepass") if name.strip(".") else "%2E" * len(name)


def query_string(parameters: Mapping[str, object]) -> str:
    given = {
        name: value.astimezone(UTC).isoformat() if isinstance(value, datetime) else value
        for name, value in parameters.items()
        if value is not None
    }
    return f"?{urlencode(given, errors='surrogatepass')}" if given else ""


def without_none(**fields: object) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value is not None}


def to_json(value: object) -> bytes:
    """A NaN is sent as it is, since the service's refusal says where it was."""
    return _ENCODER.encode(value).encode()


def _plain(value: Any) -> object:
    if isinstance(value, bytes | bytearray | memoryview):
        return b64encode(value).decode()
    if hasattr(value, "tolist"):  # the arrays and scalars of NumPy, PyTorch and pandas
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    raise invalid("body", f"can't hold a {type(value).__name__}. Pass lists, dicts, numbers, text, arrays or bytes.")


_ENCODER = json.JSONEncoder(separators=(",", ":"), default=_plain)
