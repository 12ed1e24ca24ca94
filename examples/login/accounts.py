"""Accounts, in memory. A real application keeps these in its database."""

import secrets
import threading
import time
from dataclasses import dataclass, field

from cryptography.exceptions import InvalidKey
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

MOST_GUESSES = 5
PAUSE_SECONDS = 15 * 60


class Guesses:
    """Allows a few guesses at a secret, and then none for a while."""

    def __init__(self) -> None:
        self._times: list[float] = []
        self._lock = threading.Lock()

    def take(self) -> bool:
        """Count a guess before it is checked, so that parallel ones gain nothing."""
        with self._lock:
            now = time.monotonic()
            self._times = [at for at in self._times if at > now - PAUSE_SECONDS]
            if len(self._times) >= MOST_GUESSES:
                return False
            self._times.append(now)
            return True

    def clear(self) -> None:
        with self._lock:
            self._times = []


@dataclass
class Account:
    name: str
    password_hash: str
    id: str = field(default_factory=lambda: secrets.token_hex(16))
    """All that ownhand knows the person by. It says nothing of them and never changes."""
    profiles: list[str] = field(default_factory=list)
    """One for each device, the most recently used last."""
    reset_due: bool = False
    """The password has changed, and ownhand hasn't been told yet."""
    password_guesses: Guesses = field(default_factory=Guesses)
    code_guesses: Guesses = field(default_factory=Guesses)
    """Counted by account: asking for a new code must not bring new guesses."""

    def note_use(self, profile: str) -> None:
        self.profiles = [*(other for other in self.profiles if other != profile), profile]


def hash_password(password: str) -> str:
    hasher = Argon2id(salt=secrets.token_bytes(16), length=32, iterations=2, lanes=1, memory_cost=19 * 1024)
    return hasher.derive_phc_encoded(password.encode())


def is_password(account: Account | None, password: str) -> bool:
    """Take as long for an unknown or paused account as for a wrong password."""
    if account is None or not account.password_guesses.take():
        hash_password(password)
        return False
    try:
        Argon2id.verify_phc_encoded(password.encode(), account.password_hash)
    except InvalidKey:
        return False
    account.password_guesses.clear()
    return True
