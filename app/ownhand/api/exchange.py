"""One request on its way through the service: who sent it, and its body."""

import asyncio
import random
import re
from dataclasses import dataclass

from starlette.types import Receive, Scope

from ownhand.service import keys
from ownhand.service.errors import InvalidRequest, TooLarge, Unauthorized
from ownhand.service.keys import Caller
from ownhand.service.runtime import Runtime
from ownhand.storage.errors import Unavailable

MIB = 2**20
MOST_BYTES = 16 * MIB
MOST_BYTES_HELD = 48 * MIB  # by all the requests of one process together
BODY_SECONDS = 60

_REQUEST_ID = re.compile(rb"[A-Za-z0-9._-]{1,64}")


@dataclass(slots=True)
class Load:
    """What this process has taken on."""

    requests: int = 0
    bytes: int = 0


class Exchange:
    __slots__ = ("_held", "_load", "_receive", "actor", "headers", "operation", "request_id", "runtime")

    def __init__(self, scope: Scope, receive: Receive, load: Load) -> None:
        self.runtime: Runtime = scope["state"]["runtime"]
        self.headers: dict[bytes, bytes] = dict(scope["headers"])
        offered = self.headers.get(b"x-request-id", b"")
        self.request_id = offered.decode() if _REQUEST_ID.fullmatch(offered) else random.randbytes(8).hex()
        self.actor = ""
        self.operation = ""
        self._receive, self._load, self._held = receive, load, 0
        load.requests += 1

    async def authorise(self, scope: keys.Scope | None) -> Caller:
        scheme, _, key = self.headers.get(b"authorization", b"").decode("latin-1").partition(" ")
        if scheme.lower() != "bearer" or not key.strip():
            raise Unauthorized("Send an API key in the header `Authorization: Bearer KEY`.")
        caller = await keys.authenticate(self.runtime, key.strip())
        self.actor = caller.id
        caller.require(scope)
        return caller

    async def body(self, most_bytes: int = MOST_BYTES, *, required: bool = True) -> bytes:
        """Read the body, which must be JSON. Call it after `authorise`, so that strangers cost nothing."""
        self._check_size(int(self.headers.get(b"content-length", 0)), most_bytes)
        chunks, more = [], True
        try:
            async with asyncio.timeout(BODY_SECONDS):
                while more:
                    message = await self._receive()
                    if message["type"] == "http.disconnect":
                        raise InvalidRequest("body", "was cut short.")
                    chunks.append(message["body"])
                    self._hold(len(message["body"]), most_bytes)
                    more = message["more_body"]
        except TimeoutError:
            raise InvalidRequest("body", f"didn't arrive within {BODY_SECONDS} seconds.") from None
        if self._held:
            self._check_type()
        elif required:
            raise InvalidRequest("body", "is empty. Send a JSON object.")
        return b"".join(chunks)

    def close(self) -> None:
        self._load.requests -= 1
        self._load.bytes -= self._held

    def _hold(self, size: int, most_bytes: int) -> None:
        self._held += size
        self._load.bytes += size
        self._check_size(self._held, most_bytes)
        if self._load.bytes > MOST_BYTES_HELD and self._held > MIB // 16:  # logins go on beside bulk enrolment
            raise Unavailable("The service is overloaded.")

    @staticmethod
    def _check_size(size: int, most_bytes: int) -> None:
        if size > most_bytes:
            limit = f"{most_bytes // MIB} MiB" if most_bytes >= MIB else f"{most_bytes // 1024} KiB"
            raise TooLarge(f"The body of this call can be {limit} at most.")

    def _check_type(self) -> None:
        if self.headers.get(b"content-type", b"").partition(b";")[0].strip().lower() != b"application/json":
            raise InvalidRequest("Content-Type", "must be application/json. With curl, use --json in place of -d.")
        if self.headers.get(b"content-encoding", b"identity").lower() != b"identity":
            raise InvalidRequest("Content-Encoding", "isn't supported. Send the body uncompressed.")
