"""What the server remembers of a browser. The browser holds only a random token."""

import secrets
import time
import unicodedata
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from accounts import Account, Guesses

SESSION_SECONDS = 8 * 60 * 60
CODE_SECONDS = 5 * 60  # well within the 15 minutes that ownhand allows for `confirm`


@dataclass
class Session:
    account: Account
    password_hash: str
    """As it was when the password was typed. Changing the password ends every session and pending code."""
    note: str = ""


@dataclass(kw_only=True)
class Challenge(Session):
    """A login whose password was right, and which waits for its code."""

    profile: str
    attempt_id: str | None
    code: str = field(default_factory=lambda: f"{secrets.randbelow(10**6):06}")

    @property
    def guesses(self) -> Guesses:
        return self.account.limits_of(self.profile).code

    def is_code(self, typed: str) -> bool:
        """Only the digits count, so that "123 456" and "123-456" are right too."""
        digits = "".join(str(unicodedata.decimal(char, "")) for char in typed)
        return secrets.compare_digest(digits, self.code)


T = TypeVar("T", bound=Session)


class Tickets(Generic[T]):
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._held: dict[str, tuple[T, float]] = {}

    def issue(self, ticket: T) -> str:
        for token in list(self._held):
            if not self.find(token):
                self.spend(token)
        token = secrets.token_urlsafe(32)
        self._held[token] = ticket, time.monotonic() + self._seconds
        return token

    def find(self, token: str) -> T | None:
        ticket, expires = self._held.get(token, (None, 0))
        is_valid = ticket and time.monotonic() < expires and ticket.password_hash == ticket.account.password_hash
        return ticket if is_valid else None

    def spend(self, token: str) -> bool:
        """Of parallel requests with one token, only one gets True."""
        return self._held.pop(token, None) is not None
