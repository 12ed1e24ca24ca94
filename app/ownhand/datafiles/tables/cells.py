"""Lists and objects in a table's cells, as JSON, Python, NumPy, PyTorch, JavaScript and PostgreSQL print them."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

from ownhand.datafiles.tables.numbers import is_number

LONGEST_LITERAL = 2**19
"""Python's parser takes hundreds of times the memory of its text. The longest typing is shorter than this."""

_OPENING = re.compile(
    r"""\s*(
        [\[{]\s*([-+.\d\[\]{}("']|nan|np\.|object|array|tensor)  # a list or object
        | [\w.]*\(\s*(\[|np\.|[-+]?[\d.]+[,\s])  # a tuple, or array([...])
        | b['"]  # bytes
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_BARE_NUMBERS = re.compile(r"\s*[-+.\d][-+.\deE]*([,;|\s]+[-+.\d][-+.\deE]*){2}")
_PACKED_EVENTS = re.compile(r"([^;|:]{1,12}(:[-+.\d]+){2}[;|]){2}")  # a:0:152;b:200:310;...
_BINARY = re.compile(r"(data:[^,]*,|\\x)?[\w+/=-]{129}", re.ASCII)  # longer than any common hash
_SCALAR_TYPE = re.compile(r"\b(?:np|numpy)\.\w+\(([^()\[\]]*)\)")
_ARRAY_TYPE = re.compile(r"[\w.]+\(\s*(\[.*\])[^\[\]]*\)", re.DOTALL)


def is_compound(text: str) -> bool:
    """Tell whether a cell holds more than one word or number, whether or not `parse_cell` can read it."""
    is_list_of_numbers = _BARE_NUMBERS.match(text) and not is_number(text)
    return bool(_OPENING.match(text) or _BINARY.match(text) or is_list_of_numbers or is_packed_events(text))


def is_packed_events(text: str) -> bool:
    """Such a cell is never read: nothing says whether its second time is a release or a hold."""
    return bool(_PACKED_EVENTS.match(text))


def parse_cell(text: str) -> Any:
    """Give the list or object that the text spells, or else None."""
    for parse in parse_json, _printed_array, _python_literal:
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            value = parse(text.strip())
            return value if isinstance(value, list | dict) else None
    return None


def parse_json(text: str) -> Any:
    return json.loads(text, object_hook=_typed_array)


def _typed_array(record: dict[str, Any]) -> Any:
    """JavaScript writes a Float32Array as an object: {"0": 0.1, "1": 0.2}. A Buffer's numbers are bytes of any type."""
    if record.get("type") == "Buffer" and record.keys() == {"type", "data"}:
        return "[object Buffer]"
    if "0" in record and all(isinstance(record.get(str(at)), float | int) for at in range(len(record))):
        return [record[str(at)] for at in range(len(record))]
    return record


def _printed_array(text: str) -> list[Any]:
    text = _SCALAR_TYPE.sub(r"\1", text)
    if wrapped := _ARRAY_TYPE.fullmatch(text):
        text = wrapped[1]
    if re.fullmatch(r"\[(\s*\[[^\[\]]*\],?)+\s*\]", text):
        return [_numbers(row) for row in re.findall(r"\[([^\[\]]*)\]", text)]
    return _numbers(text[1:-1] if text[:1] + text[-1:] in ("[]", "()", "{}") else text)


def _numbers(text: str) -> list[float]:
    """Split at the one separator that leaves only numbers. Between other separators, a comma is a decimal mark."""
    for separator in ";", "|", ",", None:
        with suppress(ValueError):
            if len(parts := text.strip().removesuffix(separator or "").split(separator)) > 1:
                return [float(part.replace(",", ".")) for part in parts]
    raise ValueError(text)


def _python_literal(text: str) -> Any:
    if len(text) > LONGEST_LITERAL:
        return None
    with warnings.catch_warnings(action="ignore"):
        return parse_json(json.dumps(ast.literal_eval(_SCALAR_TYPE.sub(r"\1", text))))
