"""Everything that a call can raise. None of it means that anybody was verified."""


class ClientError(Exception):
    """The root. A message never holds the key or a sample."""

    code = "client_error"

    def __init__(
        self,
        message: str,
        *,
        code: str | None = None,
        status: int | None = None,
        field: str | None = None,
        request_id: str | None = None,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message)
        self.code = code or self.code
        self.status = status
        """The reply's HTTP status, if there was a reply."""
        self.field = field
        """With `InvalidRequest`: the field at fault."""
        self.request_id = request_id
        """Finds the request in the service's logs."""
        self.retry_after = retry_after
        """Seconds, if the reply asked for a wait."""


class BadSetting(ClientError):
    """The client can't be made with this URL, key or option."""

    code = "bad_setting"


class Outage(ClientError):
    """The service gave no answer that can be acted on. The same call may work later."""


class ConnectionFailed(Outage):
    code = "connection_failed"


class TimedOut(Outage):
    code = "timed_out"


class UnexpectedReply(Outage):
    """Something else answered, such as a proxy with an error page."""

    code = "unexpected_reply"


class Unavailable(Outage):
    code = "unavailable"


class InternalError(Outage):
    code = "internal"


class Refused(ClientError):
    """The call itself is at fault, so repeating it won't help."""


class Unauthorized(Refused):
    code = "unauthorized"


class Forbidden(Refused):
    code = "forbidden"


class NotFound(Refused):
    code = "not_found"


class CollectionNotFound(NotFound):
    code = "collection_not_found"


class UserNotFound(NotFound):
    code = "user_not_found"


class AttemptNotFound(NotFound):
    code = "attempt_not_found"


class KeyNotFound(NotFound):
    code = "key_not_found"


class WebhookNotFound(NotFound):
    code = "webhook_not_found"


class CheckNotFound(NotFound):
    code = "check_not_found"


class ClientNotFound(NotFound):
    code = "client_not_found"


class InvalidCode(Refused):
    code = "invalid_code"


class NotConfigured(Refused):
    code = "not_configured"


class NotEnrolled(Refused):
    code = "not_enrolled"


class CollectionInUse(Refused):
    code = "collection_in_use"


class TooManyProfiles(Refused):
    code = "too_many_profiles"


class Damaged(Refused):
    code = "damaged"


class TooLarge(Refused):
    code = "too_large"


class InvalidRequest(Refused):
    """The service refused an argument, or the client did before sending it."""

    code = "invalid_request"


class IdempotencyConflict(Refused):
    code = "idempotency_conflict"


class NotInstalled(Refused):
    code = "not_installed"


def _by_code(parent: type[ClientError]) -> dict[str, type[ClientError]]:
    return {parent.code: parent} | {
        code: one for child in parent.__subclasses__() for code, one in _by_code(child).items()
    }


_CLASS_OF = _by_code(ClientError)


def class_of(code: str, status: int) -> type[ClientError]:
    """A code from a newer service goes by its status."""
    return _CLASS_OF.get(code) or (Outage if status >= 500 or status == 429 else Refused)


def invalid(field: str, cause: str) -> InvalidRequest:
    return InvalidRequest(f"{field}: {cause}", field=field)
