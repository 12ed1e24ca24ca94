"""The outermost layer: turns every error into a problem document, and logs and times each request."""

import time
from urllib.parse import unquote_to_bytes

import structlog
from starlette.types import ASGIApp, Receive, Scope, Send

from ownhand.api.call import Call, Load
from ownhand.api.problems import problem_of, response_of
from ownhand.api.request_log import RequestLog
from ownhand.api.routes.verification import shortcut
from ownhand.service.errors import invalid
from ownhand.settings import Settings

log = structlog.get_logger()


class Middleware:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._root = app, settings.root_path
        self._load = Load()
        self._requests = RequestLog(settings.log_level)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        if self._root:  # a proxy may pass the prefix on or take it off
            has_prefix = f"{scope['path']}/".startswith(f"{self._root}/")
            scope.update(root_path=self._root, path=scope["path"] if has_prefix else self._root + scope["path"])
        started, code, call = time.perf_counter(), None, Call(scope, receive, send, self._load)
        try:
            _check_escapes(scope.get("raw_path") or b"", scope["query_string"])
            if not await shortcut(call, scope):
                scope["call"] = call
                await self._app(scope, receive, call.send)
        except Exception as raised:
            error = await call.runtime.explain(raised)
            problem = problem_of(error, call.request_id)
            code = problem.code
            if problem.status >= 500 or code == "damaged":
                log.error("request failed", request_id=call.request_id, exc_info=error)
            if not call.status:
                await response_of(problem, error)(scope, receive, call.send)
            raised.__traceback__ = None  # its frames hold the body, in a cycle that is seldom collected
        finally:
            call.close()
            operation = call.operation or getattr(scope.get("route"), "name", None) or "other"
            self._requests.add(call, operation, code, time.perf_counter() - started)


def _check_escapes(raw_path: bytes, query: bytes) -> None:
    """Decoded as usual, these would let one user's id reach another call, or two ids become one."""
    if b"%" not in raw_path and b"%" not in query:
        return
    if b"%2f" in raw_path.lower():
        raise invalid("path", "a name in it must hold no `/`.")
    for field, raw in (("path", raw_path), ("query", query)):
        try:
            unquote_to_bytes(raw).decode()
        except UnicodeDecodeError:
            raise invalid(field, "must be percent-encoded UTF-8.") from None
