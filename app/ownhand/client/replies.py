"""From a reply, or the lack of one, to the error that it means."""

import contextlib
import time
from email.utils import mktime_tz, parsedate_tz

import httpx
from pydantic import ValidationError

from .errors import ClientError, ConnectionFailed, TimedOut, UnexpectedReply, class_of
from .results import Result


class _Problem(Result):
    code: str
    detail: str
    field: str | None = None
    request_id: str | None = None


def error_of(reply: httpx.Response, url: str) -> ClientError:
    try:
        problem = _Problem.model_validate_json(reply.content)
    except ValidationError:
        return unexpected(reply, url)
    advice = (
        f" The client's URL, {url}, must be the service's root, without /v1." if problem.code == "not_found" else ""
    )
    return class_of(problem.code, reply.status_code)(
        problem.detail + advice,
        code=problem.code,
        status=reply.status_code,
        field=problem.field,
        request_id=problem.request_id,
        retry_after=_retry_after(reply),
    )


def unexpected(reply: httpx.Response, url: str) -> UnexpectedReply:
    """The body isn't quoted: an error page may echo the request's headers."""
    status = f"{reply.status_code} {httpx.codes.get_reason_phrase(reply.status_code)}".strip()
    advice = "Redirects aren't followed: use the final URL." if reply.is_redirect else "Check the URL and any proxy."
    return UnexpectedReply(
        f"The reply from {url} ({status}) isn't one of ownhand's. {advice}",
        status=reply.status_code,
        retry_after=_retry_after(reply),
    )


def no_reply(error: httpx.RequestError, url: str) -> ClientError:
    if isinstance(error, httpx.TimeoutException):
        return TimedOut(f"The service at {url} didn't answer in time.")
    if isinstance(error, httpx.ConnectError):
        return ConnectionFailed(f"Can't connect to {url}: {error}. Is the service running there?")
    return ConnectionFailed(f"The connection to {url} broke before the reply was complete ({type(error).__name__}).")


def _retry_after(reply: httpx.Response) -> float | None:
    """It is seconds or a date."""
    text = reply.headers.get("Retry-After", "")
    with contextlib.suppress(ValueError, OverflowError):
        return max(0.0, mktime_tz(date) - time.time() if (date := parsedate_tz(text)) else float(int(text)))
    return None
