"""Why a request is refused. Each class has the stable `code` that callers see."""

from typing import ClassVar

from ownhand.errors import OwnhandError


class Refusal(OwnhandError):
    code: ClassVar[str]


class InvalidRequest(Refusal):
    code = "invalid_request"

    def __init__(self, field: str, cause: str) -> None:
        super().__init__(field, cause)
        self.field = field

    def __str__(self) -> str:
        return f"{self.args[0]}: {self.args[1]}"


class IdempotencyConflict(Refusal):
    code = "idempotency_conflict"


class TooLarge(Refusal):
    code = "too_large"


class Unauthorized(Refusal):
    code = "unauthorized"


class Forbidden(Refusal):
    code = "forbidden"


class CollectionNotFound(Refusal):
    code = "collection_not_found"

    def __str__(self) -> str:
        return "There is no such collection. Create it with PUT /v1/collections/{collection}."


class UserNotFound(Refusal):
    code = "user_not_found"

    def __str__(self) -> str:
        return "There is no such user in this collection. Enrolling samples creates one."


class AttemptNotFound(Refusal):
    code = "attempt_not_found"

    def __str__(self) -> str:
        return "This user has no such attempt."


class KeyNotFound(Refusal):
    code = "key_not_found"

    def __str__(self) -> str:
        return "There is no key with this id."


class NotEnrolled(Refusal):
    code = "not_enrolled"


class CollectionInUse(Refusal):
    code = "collection_in_use"


class TooManyProfiles(Refusal):
    code = "too_many_profiles"


class NotInstalled(Refusal):
    code = "not_installed"
