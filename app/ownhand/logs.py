"""JSON logs on standard error, one object a line."""

import logging
import os
import traceback
from collections.abc import MutableMapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import structlog
from pydantic_core import to_json

from ownhand.errors import OwnhandError

_LINES_A_WRITE = 12  # of requests: a pipe keeps only writes of up to 4,096 bytes in one piece


class _StandardError:
    def info(self, **line: Any) -> None:
        write_lines([line])

    debug = warning = error = info


def write_lines(lines: list[dict[str, Any]]) -> None:
    """Each write is of whole lines, so that processes' lines don't mix. A full disk loses them, not the request."""
    with suppress(OSError):
        for start in range(0, len(lines), _LINES_A_WRITE):
            os.write(2, b"\n".join([*map(to_json, lines[start : start + _LINES_A_WRITE]), b""]))


def configure_logs(level: str) -> None:
    """Send our own lines and the libraries' warnings through the same processors."""
    shared: list[Any] = [structlog.processors.add_log_level, structlog.processors.TimeStamper(key="time"), _describe]
    structlog.configure(
        processors=shared,
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=_StandardError,
        cache_logger_on_first_use=True,
    )
    formatter = structlog.stdlib.ProcessorFormatter(
        processor=structlog.processors.JSONRenderer(), foreign_pre_chain=shared
    )
    handler = logging.StreamHandler()
    handler.setFormatter(formatter)
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)


def _describe(_logger: Any, _method: str, line: MutableMapping[str, Any]) -> MutableMapping[str, Any]:
    """Keep an exception's type and where it arose. Its variables, or a message that isn't ours, may hold a sample."""
    found = line.pop("exc_info", None)
    if error := found[1] if isinstance(found, tuple) else found:
        line["error"] = type(error).__qualname__
        if isinstance(error, OwnhandError):
            line["cause"] = str(error)
        else:
            frames = traceback.extract_tb(error.__traceback__)
            line["stack"] = [f"{Path(frame.filename).name}:{frame.lineno} {frame.name}" for frame in frames]
    return line
