"""Copying SQLite's write-ahead log into the database file. PostgreSQL does this for itself.

Left to SQLite, it falls to whichever commit fills the log, and every verify waits. The wait grows with the number of
users, because their pages lie scattered over the file.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from filelock import Timeout
from sqlalchemy import Connection

from ownhand.storage.database import WAIT_SECONDS, Database
from ownhand.storage.errors import Unavailable

_PASSES = 3  # each copies what was written during the last, and so is shorter
_FEW_PAGES = 100  # to copy while writers wait
_LONG_LOG_PAGES = 1000  # a shorter log isn't worth a wait for it to start over


def catch_up(database: Database) -> None:
    """Copy the log beside the writers, and hold them up only for its last few pages, so that it can start over."""
    if not database.is_sqlite:
        return
    with exclusively(database), database.connect() as connection:
        copied = 0
        for _ in range(_PASSES):
            with database.read() as reader:
                reader.exec_driver_sql("PRAGMA schema_version")  # the first read is what takes the lock
                before, (logged, copied) = copied, copy_log(connection)
            if logged < _LONG_LOG_PAGES:
                return
            os.fsync(descriptor_of(database))  # SQLite would leave it all to the pass that reaches the log's end
            if copied - before < _FEW_PAGES:
                break
        with database.write():
            copy_log(connection)


def empty_log(database: Database) -> bool:
    """Leave nothing in the log, which holds deleted bytes. Gives False if a reader is in the way."""
    if not database.is_sqlite:
        return True
    catch_up(database)
    with exclusively(database), database.turn.in_line(WAIT_SECONDS), database.connect() as connection:
        connection.exec_driver_sql("PRAGMA busy_timeout = 200")  # writers wait meanwhile
        try:
            return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]
        finally:
            connection.exec_driver_sql(f"PRAGMA busy_timeout = {WAIT_SECONDS * 1000}")


def copy_log(connection: Connection) -> tuple[int, int]:
    """Give the pages in the log, and how many of them are now in the file. Both are -1 if it was busy.

    Another connection must be in a transaction throughout. If a writer starts the log over just as a checkpoint
    begins, SQLite before 3.51.3 loses commits (sqlite.org/wal.html#walresetbug).
    """
    _, logged, copied = connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").one()
    return logged, copied


@contextmanager
def exclusively(database: Database) -> Iterator[None]:
    """Wait for other threads' and processes' checkpoints. SQLite would give up at once."""
    try:
        with database.file_lock().acquire(WAIT_SECONDS, poll_interval=0.005):
            yield
    except Timeout:
        raise Unavailable("The database is busy.") from None


@cache
def descriptor_of(database: Database) -> int:
    """It is never closed: closing any descriptor of a file drops all of this process's locks on it, SQLite's too."""
    return os.open(database.engine.url.database or "", os.O_RDWR)
