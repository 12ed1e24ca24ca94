"""Whose turn it is to write to SQLite, within one process. SQLite itself makes writers sleep and poll."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ownhand.storage.errors import Unavailable


class Turn:
    """Verifies go first, so that they wait for one other transaction at most."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._line = threading.Lock()  # lets one other writer at a time come forward
        self._gate = threading.Lock()  # shut while verifies wait

    def take_if_free(self) -> bool:
        return self._lock.acquire(blocking=False)

    def take_next(self, seconds: float) -> None:
        with self._gate:
            _take(self._lock, seconds)

    def end(self) -> None:
        self._lock.release()

    @contextmanager
    def in_line(self, seconds: float) -> Iterator[None]:
        deadline = time.monotonic() + seconds
        _take(self._line, seconds)
        try:
            with self._gate:
                pass
            _take(self._lock, max(deadline - time.monotonic(), 0))
            try:
                yield
            finally:
                self.end()
        finally:
            self._line.release()


def _take(lock: threading.Lock, seconds: float) -> None:
    if not lock.acquire(timeout=seconds):
        raise Unavailable("The database is busy.")
