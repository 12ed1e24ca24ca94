"""Accounts, in memory. A real application keeps these in its database."""

import hashlib
import math
import secrets
import threading
import time
import unicodedata
from dataclasses import dataclass, field

from cryptography.exceptions import InvalidKey
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

LONGEST_NAME = 64
MOST_GUESSES = 5
PAUSE_SECONDS = 15 * 60
MOST_KNOWN_BROWSERS = 8


class Guesses:
    """Allows a few guesses at a secret, and then none for a while."""

    def __init__(self) -> None:
        self._times: list[float] = []
        self._lock = threading.Lock()

    def take(self) -> bool:
        """Count a guess before it is checked, so that parallel ones gain nothing."""
        with self._lock:
            if self.minutes_to_wait():
                return False
            self._times = [*self._times, time.monotonic()][-MOST_GUESSES:]
            return True

    def minutes_to_wait(self) -> int:
        """Give 0 while a guess is allowed."""
        times = self._times
        seconds = times[0] + PAUSE_SECONDS - time.monotonic() if len(times) == MOST_GUESSES else 0
        return max(0, math.ceil(seconds / 60))

    def clear(self) -> None:
        with self._lock:
            self._times = []


@dataclass
class Limits:
    """They outlast a login, since asking for a new code must not bring new guesses."""

    password: Guesses = field(default_factory=Guesses)
    code: Guesses = field(default_factory=Guesses)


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
    known_browsers: dict[str, Limits] = field(default_factory=dict)
    """By profile. A browser that has signed in has limits of its own, so a stranger's guesses can't lock it out."""
    other_browsers: Limits = field(default_factory=Limits)

    def profile_of(self, device: str) -> str:
        """Name the profile of the browser that has this `device` cookie."""
        return hashlib.sha256(f"{self.id}/{device}".encode()).hexdigest()[:16]

    def limits_of(self, profile: str) -> Limits:
        return self.known_browsers.get(profile, self.other_browsers)

    def note_sign_in(self, profile: str) -> None:
        others = [(name, limits) for name, limits in self.known_browsers.items() if name != profile]
        self.known_browsers = dict([*others, (profile, Limits())][-MOST_KNOWN_BROWSERS:])

    def note_use(self, profile: str) -> None:
        self.profiles = [*(other for other in self.profiles if other != profile), profile]


def clean_name(typed: str) -> str:
    """Phones add a space after a word, and keyboards differ in how they encode an accent."""
    return unicodedata.normalize("NFC", " ".join(typed.split()))


def hash_password(password: str) -> str:
    hasher = Argon2id(salt=secrets.token_bytes(16), length=32, iterations=2, lanes=1, memory_cost=19 * 1024)
    return hasher.derive_phc_encoded(password.encode())


def is_password(account: Account | None, device: str, password: str) -> bool:
    """Take as long for an unknown or paused account as for a wrong password."""
    guesses = account.limits_of(account.profile_of(device)).password if account else None
    if not (account and guesses and guesses.take()):
        hash_password(password)
        return False
    try:
        Argon2id.verify_phc_encoded(password.encode(), account.password_hash)
    except InvalidKey:
        return False
    guesses.clear()
    return True
