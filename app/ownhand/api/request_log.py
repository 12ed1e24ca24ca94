"""The log line and the timing of each request."""

import asyncio
import logging
import time
from typing import Any

from ownhand.api.call import Call
from ownhand.logs import write_lines
from ownhand.service.runtime import metrics

_PROBES = ("healthz", "readyz", "metrics")


class RequestLog:
    """Writes the lines of one turn of the event loop together, after the replies have gone."""

    def __init__(self, level: str) -> None:
        least = logging.getLevelNamesMapping()[level.upper()]
        self._levels = {name for name, number in (("debug", logging.DEBUG), ("info", logging.INFO)) if number >= least}
        self._lines: list[dict[str, Any]] = []

    def add(self, call: Call, operation: str, code: str | None, seconds: float) -> None:
        """The path holds the user's id, so the operation's name stands for it."""
        metrics.time_request(operation, call.status, seconds)
        level = "debug" if operation in _PROBES and call.status == 200 else "info"
        if level not in self._levels:
            return
        if not self._lines:
            asyncio.get_running_loop().call_soon(self._write)
        self._lines.append(
            {
                "request_id": call.request_id,
                "operation": operation,
                "status": call.status,
                "code": code,
                "ms": round(seconds * 100_000) / 100,
                "actor": call.caller.id or None,
                "event": "request",
                "level": level,
                "time": time.time(),
            }
        )

    def _write(self) -> None:
        lines, self._lines = self._lines, []
        write_lines(lines)
