"""The OpenAPI document's examples. Sent in order, they make a collection, enrol a user and accept them."""

from typing import Any

_PHRASE = "open sesame"
# A made-up rhythm, in milliseconds.
_HOLDS = (84, 102, 71, 95, 118, 88, 76, 124, 109, 66, 91)
_GAPS = (0, 143, 96, 181, 122, 264, 157, 204, 88, 135, 112)


def _typing(take: int) -> dict[str, Any]:
    events, down = [], 0
    for position, (key, hold, gap) in enumerate(zip(_PHRASE, _HOLDS, _GAPS, strict=True)):
        wobble = (take * 7 + 3) * (position + 2) ** 2 % 23 - 11
        down += gap + (2 * wobble if gap else 0)
        events.append({"key": key, "down": down, "up": down + hold + (take * 5 + position * 3) * (take + 2) % 19 - 9})
    return {"typing": events}


COLLECTIONS = {"A shared phrase": {"inputs": {"typing": {"kind": "keystroke", "phrase": _PHRASE}}}}
ENROLMENT = {"Five typings": {"samples": [_typing(take) for take in range(5)]}}
VERIFICATION = {"One more typing": {"sample": _typing(5)}}
LOGIN = {"One more typing": {"sample": _typing(6), "reference": "login-1"}}
SCORING = {"Two typings": {"samples": [_typing(7), _typing(8)]}}
KEYS = {"For a login back end": {"name": "login", "scopes": ["verify", "enroll"], "collections": ["login"]}}
