"""A SQLite file, set up for durability."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from pathlib import Path

import apsw
from filelock import FileLock, Timeout
from sqlalchemy import Connection, QueuePool, exc
from sqlalchemy.orm import Session

from ownhand.errors import OwnhandError
from ownhand.storage.database import WAIT_SECONDS, Database
from ownhand.storage.driver import Driver
from ownhand.storage.errors import BUSY, Unavailable
from ownhand.storage.sqlite import dialect
from ownhand.storage.sqlite.driver import SQLiteDriver
from ownhand.storage.sqlite.write_lock import WriteLock

_PRAGMAS = {
    "busy_timeout": WAIT_SECONDS * 1000,
    "journal_mode": "WAL",
    "synchronous": "FULL",  # NORMAL can lose acknowledged commits
    "fullfsync": "ON",  # on macOS, a plain fsync stops at the drive's cache
    "foreign_keys": "ON",
    "secure_delete": "ON",
    "wal_autocheckpoint": 0,  # see `checkpoint`
}
_BROKEN_REFERENCES = "SELECT count(*) FROM pragma_foreign_key_check"
_PASSES = 3  # each copies what was written during the last, and so is shorter
_FEW_PAGES = 100  # to copy while writers wait
_LONG_LOG_PAGES = 1000  # a shorter log isn't worth making writers wait


class SQLite(Database):
    def __init__(self, path: Path | None) -> None:
        """With no path, the database is a temporary one that has no name on disk, for use by one thread."""
        self.name = str(path or "")
        try:
            if path and not path.exists():
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                path.touch(mode=0o600)  # SQLite gives its side files the same mode
        except OSError as error:
            raise OwnhandError(f"Can't make the database {path}: {error.strerror}.") from None
        self._write_lock = WriteLock()
        super().__init__(
            dialect.DIALECT, creator=lambda: dialect.Connection(self._open()), poolclass=QueuePool, max_overflow=-1
        )

    def read(self) -> AbstractContextManager[Session]:
        return self._transaction("BEGIN")

    @contextmanager
    def write(self) -> Iterator[Session]:
        with self._write_lock.after_verifies(), self._transaction("BEGIN IMMEDIATE") as session:
            yield session

    @contextmanager
    def change_schema(self) -> Iterator[Connection]:
        """Foreign keys are off, because Alembic alters a table by replacing it, which would delete all its children."""
        with self._file_lock(seconds=-1), self.connect() as connection:
            connection.exec_driver_sql("PRAGMA foreign_keys = OFF")  # inside a transaction this would do nothing
            try:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                broken = connection.exec_driver_sql(_BROKEN_REFERENCES).scalar_one()
                yield connection
                if connection.exec_driver_sql(_BROKEN_REFERENCES).scalar_one() > broken:
                    raise OwnhandError("The upgrade would break references between rows, so it was undone.")
                connection.commit()
            finally:
                connection.rollback()
                connection.exec_driver_sql("PRAGMA foreign_keys = ON")

    def open_driver(self) -> Driver:
        return SQLiteDriver(self._open, self._write_lock)

    def is_bug(self, error: exc.DBAPIError) -> bool:
        return isinstance(error.orig, apsw.ConstraintError | apsw.SQLError)

    def checkpoint(self) -> None:
        """Copy the log into the file beside the writers, and hold them up only for its last few pages.

        SQLite would leave all the copying to whichever commit fills the log, and every verify would wait for it.
        """
        with self._file_lock(), self.connect() as connection:
            copied = 0
            for _ in range(_PASSES):
                before, (_, logged, copied) = copied, connection.exec_driver_sql("PRAGMA wal_checkpoint").one()
                if logged < _LONG_LOG_PAGES:
                    return
                os.fsync(_descriptor(self.name))  # SQLite flushes only in the pass that reaches the log's end
                if copied - before < _FEW_PAGES:
                    break
            with self.write():  # once the whole log is copied, the next commit starts it over
                connection.exec_driver_sql("PRAGMA wal_checkpoint").one()

    def empty_log(self) -> None:
        self.checkpoint()
        with self._file_lock(), self._write_lock.after_verifies(), self.connect() as connection:
            connection.exec_driver_sql("PRAGMA busy_timeout = 200").one()  # writers wait meanwhile
            try:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()
            finally:
                connection.exec_driver_sql(f"PRAGMA busy_timeout = {_PRAGMAS['busy_timeout']}").one()

    def vacuum(self) -> None:
        """Write the whole file anew. Writers wait for as long as that takes."""
        with self._file_lock(seconds=-1), self.connect() as connection:
            connection.exec_driver_sql("VACUUM")

    def _open(self) -> apsw.Connection:
        connection = apsw.Connection(self.name)
        for pragma, value in _PRAGMAS.items():
            connection.pragma(pragma, value)
        return connection

    @contextmanager
    def _file_lock(self, seconds: float = WAIT_SECONDS) -> Iterator[None]:
        """Wait for other threads' and processes' maintenance of the file. SQLite would give up at once."""
        if not self.name:
            yield
            return
        try:
            with FileLock(f"{self.name}.lock", mode=0o600).acquire(seconds, poll_interval=0.005):
                yield
        except Timeout:
            raise Unavailable(BUSY) from None


@cache
def _descriptor(path: str) -> int:
    """It is never closed: closing any descriptor of a file drops all of this process's locks on it, SQLite's too."""
    return os.open(path, os.O_RDONLY)
