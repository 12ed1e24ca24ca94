"""Limiting how many guesses a stranger gets."""

import math
from typing import Literal, NamedTuple

from pydantic import Field

from ownhand.service.validation import Strict

MOST_REJECTS = 100


class Lockout(Strict):
    after: int = Field(default=5, ge=1, le=MOST_REJECTS, description="From this many rejects in a row, each one locks.")
    wait_seconds: int = Field(default=30, ge=0, le=30 * 86_400, description="How long a lock lasts.")
    disable_after: int = Field(
        default=10, ge=1, le=MOST_REJECTS, description="This many in a row lock until `confirm` or `unlock`."
    )


class Bar(NamedTuple):
    """Why a user's samples aren't being judged."""

    reason: Literal["locked", "disabled"]
    retry_after: int | None


def bar_of(lockout: Lockout | None, rejects: int, rejected_at: float | None, now: float) -> Bar | None:
    if lockout is None or rejected_at is None or rejects < lockout.after:
        return None
    if rejects >= lockout.disable_after:
        return Bar("disabled", None)
    remaining = min(rejected_at - now, 0) + lockout.wait_seconds  # another replica's clock may be ahead
    return Bar("locked", math.ceil(remaining)) if remaining > 0 else None
