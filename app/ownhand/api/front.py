"""The outermost layer: sheds overload, turns every error into a problem document, and logs and times each request."""

import re
import time
from urllib.parse import unquote_to_bytes

import structlog
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ownhand.api.exchange import Exchange, Load
from ownhand.api.problems import problem_of, response_of
from ownhand.api.verifying import answer
from ownhand.service import metrics
from ownhand.service.errors import InvalidRequest
from ownhand.storage.errors import Unavailable

MOST_REQUESTS = 512  # in flight in one process

# FastAPI's routing and dependencies cost more than the rest of a verify, so these two calls go round them.
_VERIFY = re.compile(r"/v1/collections/([^/]+)/users/([^/]+)/(verify|auto)")
_PROBES = ("healthz", "readyz", "metrics")


class Front:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._load = Load()
        self._log = structlog.get_logger().bind()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status, code = time.perf_counter(), 0, None
        exchange = scope["exchange"] = Exchange(scope, receive, self._load)

        async def reply(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], (b"x-request-id", exchange.request_id.encode())]
            await send(message)

        try:
            await self._route(exchange, scope, receive, reply)
        except Exception as raised:
            error = await exchange.runtime.explain(raised)
            problem = problem_of(error, exchange.request_id)
            code = problem.code
            if problem.status >= 500 or code == "damaged":
                self._log.error("request failed", request_id=exchange.request_id, exc_info=error)
            if not status:
                await response_of(problem, error)(scope, receive, reply)
        finally:
            exchange.close()
            self._record(exchange, scope, status, code, time.perf_counter() - started)

    async def _route(self, exchange: Exchange, scope: Scope, receive: Receive, send: Send) -> None:
        if self._load.requests > MOST_REQUESTS and scope["path"] != "/healthz":
            raise Unavailable("The service is overloaded.")
        if b"%" in scope["raw_path"] or b"%" in scope["query_string"]:
            _check_escapes(scope["raw_path"], scope["query_string"])
        if scope["method"] == "POST" and (match := _VERIFY.fullmatch(scope["path"])):
            collection, user, exchange.operation = match.groups()
            response = await answer(exchange, collection, user, scope["query_string"], auto=match[3] == "auto")
            await response(scope, receive, send)
        else:
            await self._app(scope, receive, send)

    def _record(self, exchange: Exchange, scope: Scope, status: int, code: str | None, seconds: float) -> None:
        """The path holds the user's id, so the operation's name stands for it."""
        operation = exchange.operation or getattr(scope.get("route"), "name", None) or "other"
        metrics.time_request(operation, status, seconds)
        (self._log.debug if operation in _PROBES and status == 200 else self._log.info)(
            "request",
            request_id=exchange.request_id,
            operation=operation,
            status=status,
            code=code,
            ms=round(seconds * 1000, 2),
            actor=exchange.actor or None,
        )


def _check_escapes(raw_path: bytes, query: bytes) -> None:
    """Decoded as usual, these would let one user's id reach another call, or two ids become one."""
    if b"%2f" in raw_path.lower():
        raise InvalidRequest("path", "a name in it must hold no `/`.")
    for field, raw in (("path", raw_path), ("query", query)):
        try:
            unquote_to_bytes(raw).decode()
        except UnicodeDecodeError:
            raise InvalidRequest(field, "must be percent-encoded UTF-8.") from None
