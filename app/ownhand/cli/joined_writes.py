"""Sending the replies of one turn of the event loop together.

uvicorn writes a reply's head and its body apart. Each write is a system call, and may have to wake the caller.
"""

import asyncio
from typing import Any, ClassVar

_MOST_HELD_BYTES = 4096  # a longer write goes out at once, so that a slow reader still pauses its writer


class JoinedWrites:
    """A transport that holds short writes until the callbacks that are ready have run."""

    _pending: ClassVar[list["JoinedWrites"]] = []

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport, self._held = transport, b""
        self.is_closing = transport.is_closing

    def write(self, data: bytes) -> None:
        if not self._held:
            if not self._pending:
                asyncio.get_running_loop().call_soon(self._flush_all)
            self._pending.append(self)
        self._held += data
        if len(self._held) > _MOST_HELD_BYTES:
            self._flush()

    def close(self) -> None:
        self._flush()
        self._transport.close()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def _flush(self) -> None:
        held, self._held = self._held, b""
        if held and not self.is_closing():
            self._transport.write(held)

    @classmethod
    def _flush_all(cls) -> None:
        pending, cls._pending = cls._pending, []
        for transport in pending:
            transport._flush()
