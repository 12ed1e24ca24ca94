"""What the hosted page's routes and OpenID Connect's share."""

import asyncio

from fastapi import Request
from starlette.requests import ClientDisconnect

from ownhand.service.errors import Refusal, invalid
from ownhand.storage.errors import OVERLOADED, Unavailable
from ownhand.web.pages import SECURITY_HEADERS

BODY_SECONDS = 20
SMALL_BYTES, MOST_BYTES_HELD = 32 * 1024, 32 * 2**20
"""A body that isn't small is refused while all that are still arriving hold more than the second number."""

_bytes_held = 0

# The policy has no form-action, since browsers apply that to the redirect back to the site as well.
HEADERS = SECURITY_HEADERS | {"Cache-Control": "no-store", "X-Frame-Options": "DENY", "X-Robots-Tag": "noindex"}


def is_form(request: Request) -> bool:
    return request.headers.get("content-type", "").lower().startswith("application/x-www-form-urlencoded")


async def read_body(request: Request, most_bytes: int) -> bytes:
    """Anyone can send one, so it is limited in size and in time, and all of them together in memory."""
    global _bytes_held
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                _bytes_held += len(chunk)
                if len(body) > most_bytes:
                    raise Refusal("too_large", f"The body of this call can be {most_bytes // 1024} KiB at most.")
                if len(body) > SMALL_BYTES and _bytes_held > MOST_BYTES_HELD:
                    raise Unavailable(OVERLOADED)
    except (TimeoutError, ClientDisconnect):
        raise invalid("body", f"didn't arrive whole within {BODY_SECONDS} seconds.") from None
    finally:
        _bytes_held -= len(body)
    return bytes(body)
