"""One request on its way through the service: who sent it, its body and its reply."""

import asyncio
import random
import re
from collections import Counter
from collections.abc import Awaitable
from dataclasses import dataclass, field

from starlette.types import Message, Receive, Scope, Send

from ownhand.service.administration import keys
from ownhand.service.administration.keys import Caller
from ownhand.service.errors import Refusal, invalid
from ownhand.service.runtime.runtime import Runtime
from ownhand.storage.errors import OVERLOADED, Unavailable

MIB = 2**20
MOST_BYTES = 16 * MIB
MOST_REQUESTS = 512  # that one process works on at once
MOST_BYTES_OF_A_KEY, MOST_BYTES_HELD = 48 * MIB, 64 * MIB  # in the bodies that one process holds
BODY_SECONDS = 60
BODY_RECEIVED = "body_received"
"""A server may set this key of a request's state, to spare it the timer."""

_REQUEST_ID = re.compile(rb"[A-Za-z0-9._-]{1,64}")
_NOBODY = Caller("", [], [])


@dataclass(slots=True)
class Load:
    """What this process has taken on. A request doesn't count while it waits for its caller to send the body."""

    requests: int = 0
    bytes: Counter[str] = field(default_factory=Counter)


class Call:
    caller = _NOBODY
    operation = ""
    status = 0
    """Of the reply, once that has begun."""
    _held = 0
    _counted = False

    def __init__(self, scope: Scope, receive: Receive, send: Send, load: Load) -> None:
        self._state, self._receive, self._send, self._load = scope["state"], receive, send, load
        self.runtime: Runtime = self._state["runtime"]
        self.headers: dict[bytes, bytes] = dict(scope["headers"])
        offered = self.headers.get(b"x-request-id")
        self.request_id = offered.decode() if offered and _REQUEST_ID.fullmatch(offered) else random.randbytes(8).hex()

    async def authenticate(self) -> Caller:
        scheme, _, key = self.headers.get(b"authorization", b"").decode("latin-1").partition(" ")
        if scheme.lower() != "bearer" or not key.strip():
            raise Refusal("unauthorized", "Send an API key in the header `Authorization: Bearer KEY`.")
        self._count(True)
        self.caller = await keys.authenticate(self.runtime, key.strip())
        return self.caller

    async def body(self, most_bytes: int = MOST_BYTES, *, required: bool = True) -> bytes:
        """Read the body, which must be JSON. Call it after `authenticate`, so that strangers cost nothing."""
        _check_size(int(self.headers.get(b"content-length", 0)), most_bytes)
        if BODY_RECEIVED in self._state:
            body = await self._read(most_bytes)
        else:
            self._count(False)
            try:
                async with asyncio.timeout(BODY_SECONDS):
                    body = await self._read(most_bytes)
            except TimeoutError:
                raise invalid("body", f"didn't arrive within {BODY_SECONDS} seconds.") from None
            self._count(True)
        if self._held:
            self._check_type()
        elif required:
            raise invalid("body", "is empty. Send a JSON object.")
        return body

    def send(self, message: Message) -> Awaitable[None]:
        if message["type"] == "http.response.start":
            self.status = message["status"]
            message["headers"] = [*message["headers"], (b"x-request-id", self.request_id.encode())]
        return self._send(message)

    async def reply(self, json: bytes) -> None:
        headers = (b"content-length", b"%d" % len(json)), (b"content-type", b"application/json")
        await self.send({"type": "http.response.start", "status": 200, "headers": headers})
        await self._send({"type": "http.response.body", "body": json})

    def close(self) -> None:
        self._count(False)
        self._load.bytes[self.caller.id] -= self._held

    async def _read(self, most_bytes: int) -> bytes:
        chunks, more = [], True
        while more:
            message = await self._receive()
            if message["type"] == "http.disconnect":
                raise invalid("body", "was cut short.")
            chunks.append(message.get("body", b""))
            self._hold(len(chunks[-1]), most_bytes)
            more = message.get("more_body", False)
        return b"".join(chunks)

    def _count(self, counted: bool) -> None:
        self._load.requests += counted - self._counted
        self._counted = counted
        if counted and self._load.requests > MOST_REQUESTS:
            raise Unavailable(OVERLOADED)

    def _hold(self, size: int, most_bytes: int) -> None:
        held = self._load.bytes
        self._held += size
        held[self.caller.id] += size
        _check_size(self._held, most_bytes)
        is_bulk = self._held > MIB // 16  # logins go on beside bulk enrolment
        if is_bulk and (held[self.caller.id] > MOST_BYTES_OF_A_KEY or held.total() > MOST_BYTES_HELD):
            raise Unavailable(OVERLOADED)

    def _check_type(self) -> None:
        if self.headers.get(b"content-type", b"").partition(b";")[0].strip().lower() != b"application/json":
            raise invalid("Content-Type", "must be application/json. With curl, use --json in place of -d.")
        if self.headers.get(b"content-encoding", b"identity").lower() != b"identity":
            raise invalid("Content-Encoding", "isn't supported. Send the body uncompressed.")


def _check_size(size: int, most_bytes: int) -> None:
    if size > most_bytes:
        limit = f"{most_bytes // MIB} MiB" if most_bytes >= MIB else f"{most_bytes // 1024} KiB"
        raise Refusal("too_large", f"The body of this call can be {limit} at most.")
