"""Whose turn it is to write to SQLite, within one process. SQLite itself makes writers sleep and poll."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ownhand.storage.errors import Unavailable

_RIGHT_OF_WAY_SECONDS = 0.005  # lapses by itself, should the verify give up


class Turn:
    """Verifies go first, so that one waits for one other transaction at most."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._line = threading.Lock()
        self._reserved_until = 0.0

    def try_first(self) -> bool:
        """Take the turn if it is free, and otherwise reserve the next for a caller who will soon try again."""
        taken = self._lock.acquire(blocking=False)
        self._reserved_until = 0.0 if taken else time.monotonic() + _RIGHT_OF_WAY_SECONDS
        return taken

    def end(self) -> None:
        self._lock.release()

    @contextmanager
    def taken(self, seconds: float) -> Iterator[None]:
        deadline = time.monotonic() + seconds
        with _held(self._line, seconds):
            while time.monotonic() < self._reserved_until and not self._lock.locked():
                time.sleep(0.0005)
            with _held(self._lock, max(deadline - time.monotonic(), 0)):
                yield


@contextmanager
def _held(lock: threading.Lock, seconds: float) -> Iterator[None]:
    if not lock.acquire(timeout=seconds):
        raise Unavailable("The database is busy.")
    try:
        yield
    finally:
        lock.release()
