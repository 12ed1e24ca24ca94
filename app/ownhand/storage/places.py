"""The place of each sealed value among its user's. A value opens only in the place that it was sealed for."""

from typing import Literal, TypeAlias

Part: TypeAlias = Literal["template", "window", "excerpt", "traces"]

RECENT = "record of recent attempts"


def of_part(part: str, profile: str) -> str:
    return f"{part}/{profile}"


def of_sample(attempt_id: str) -> str:
    return f"sample/{attempt_id}"


def of_reply(key: str) -> str:
    return f"reply/{key}"
