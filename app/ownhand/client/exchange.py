"""One call across all its tries: what to send, whether to send it again, and what came of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

import httpx
import tenacity

from .calls import Call
from .encoding import query_string, to_json
from .errors import ClientError, Outage
from .replies import error_of, no_reply, unexpected
from .settings import Settings

T = TypeVar("T")

LONGEST_WAIT = 30  # seconds; a Retry-After beyond this, or beyond `timeout`, is left to the caller
_BACKOFF = tenacity.wait_exponential(multiplier=0.1, max=5) + tenacity.wait_random(0, 0.1)
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
_TURNED_AWAY = (408, 429)
# Not so a 503: the service may have stopped waiting for a commit that then went through.
_PASSING = (*_TURNED_AWAY, 502, 503, 504)


class Exchange(Generic[T]):
    def __init__(self, call: Call[T], settings: Settings, http: httpx.Client | httpx.AsyncClient) -> None:
        self._call, self._settings = call, settings
        self._maybe_done = False
        headers = settings.headers.copy()
        if call.body is not None:
            headers["Content-Type"] = "application/json"
        if call.idempotency_key:
            headers["Idempotency-Key"] = call.idempotency_key
        self.request = http.build_request(
            call.method,
            settings.url + call.path + query_string(call.query),
            content=None if call.body is None else to_json(call.body),
            headers=headers,
            timeout=settings.slow_timeout if call.slow else settings.timeout,
        )

    @property
    def policy(self) -> dict[str, Any]:
        """Give the arguments of tenacity's `Retrying` and `AsyncRetrying`."""
        retry = tenacity.retry_if_exception(self._may_retry)
        return {"retry": retry, "stop": self._settings.last_try, "wait": _wait, "reraise": True}

    @contextmanager
    def sending(self) -> Iterator[None]:
        try:
            yield
        except httpx.RequestError as error:
            self._maybe_done |= not isinstance(error, _NEVER_SENT)
            # Without the cause, since a protocol error quotes the bytes that it met.
            raise no_reply(error, self._settings.url) from None

    def outcome(self, reply: httpx.Response) -> T:
        call = self._call
        if reply.is_success:
            read = call.read_repeat if self._maybe_done and call.read_repeat else call.read
            try:
                return read(reply.content)
            except ValueError:
                raise unexpected(reply, self._settings.url) from None
        error = error_of(reply, self._settings.url)
        if self._maybe_done and call.done_if and isinstance(error, call.done_if):
            return call.read(b"")
        self._maybe_done |= reply.status_code not in _TURNED_AWAY
        raise error

    def _may_retry(self, error: BaseException) -> bool:
        return (
            isinstance(error, Outage)
            and (error.status is None or error.status in _PASSING)
            and (error.retry_after or 0) <= min(LONGEST_WAIT, self._settings.timeout.read or 0)
            and (self._call.repeatable or not self._maybe_done)
        )


def _wait(state: tenacity.RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    asked = error.retry_after if isinstance(error, ClientError) else None
    return (asked or 0) + _BACKOFF(state)  # added, so that callers who were all told the same don't return together
