"""Deadlines and a limit for HTTP connections, so that silent or slow callers can't use up the file descriptors."""

import asyncio
import resource
from contextlib import suppress
from functools import cache
from typing import ClassVar, cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from ownhand.api.call import BODY_RECEIVED
from ownhand.cli.joined_writes import JoinedWrites

FIRST_REQUEST_SECONDS = 10  # for a new connection to send a request's head
KEEP_ALIVE_SECONDS = 75  # longer than proxies and clients keep an idle connection, so that they hang up first
MOST_CONNECTIONS = 10_000


class GuardedProtocol(HttpToolsProtocol):
    """While the server waits for a caller, that caller's connection has a deadline, and makes room for new ones.

    The wait is for a request's head, for its body, or for the caller to read a reply. Bytes that trickle in don't
    extend it. Connections that have never been answered make room first, and among equals the oldest.
    """

    _waiting: ClassVar[tuple[dict["GuardedProtocol", float], ...]] = ({}, {})
    """Each one's deadline."""
    _was_answered = False

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.transport = cast(asyncio.Transport, JoinedWrites(transport))
        self._timer = self.loop.call_later(FIRST_REQUEST_SECONDS, self._check_deadline)
        if len(self.connections) > most_connections():
            next((other for group in self._waiting for other in group), self)._drop()
        if not transport.is_closing():
            self._wait(FIRST_REQUEST_SECONDS)

    def on_headers_complete(self) -> None:
        super().on_headers_complete()
        self._wait(KEEP_ALIVE_SECONDS)  # the application gives up on a body sooner, and says why

    def on_message_complete(self) -> None:
        super().on_message_complete()
        self.scope["state"][BODY_RECEIVED] = True
        if not self.cycle.response_complete and not self.flow.write_paused:
            self._stop_waiting()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._stop_waiting()
        self._was_answered = True
        if self.cycle.response_complete or self.cycle.more_body or self.flow.write_paused:
            self._wait(KEEP_ALIVE_SECONDS + FIRST_REQUEST_SECONDS)

    def pause_writing(self) -> None:
        super().pause_writing()
        self._wait(KEEP_ALIVE_SECONDS)

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()
        self._timer.cancel()
        super().connection_lost(exc)

    def _wait(self, seconds: float) -> None:
        self._stop_waiting()
        self._waiting[self._was_answered][self] = self.loop.time() + seconds

    def _stop_waiting(self) -> None:
        self._waiting[self._was_answered].pop(self, None)

    def _check_deadline(self) -> None:
        """One timer serves all of a connection's requests, since setting one costs as much as a query."""
        now = self.loop.time()
        if (deadline := self._waiting[self._was_answered].get(self, now + KEEP_ALIVE_SECONDS)) <= now:
            self._drop()
        else:
            self._timer = self.loop.call_later(deadline - now, self._check_deadline)

    def _drop(self) -> None:
        self._stop_waiting()
        self.connections.discard(self)
        self.transport.abort()


@cache
def most_connections() -> int:
    """Take as many file descriptors as the system allows, and keep a quarter for the database and the workers."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):  # macOS refuses more than its own ceiling
        wanted = MOST_CONNECTIONS * 4 // 3
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(wanted, hard) if hard > 0 else wanted), hard))
    return min(MOST_CONNECTIONS, resource.getrlimit(resource.RLIMIT_NOFILE)[0] * 3 // 4)
