"""Clearing the last copies of deleted rows out of a SQLite file.

`secure_delete` overwrites a row where it is. But when SQLite repacks a page, it leaves old copies of rows in the
page's unused middle, and those outlive the row. VACUUM clears them, but keeps writers out for as long as it takes to
rewrite the whole file. This zeroes just those unused bytes, a few pages at a time, so a crash can't harm anything.
"""

import os

import numpy as np
from sqlalchemy import Connection
from tenacity import Retrying, retry_if_not_result, stop_after_delay, wait_fixed

from ownhand.storage.checkpoints import copy_log, descriptor_of, empty_log, exclusively
from ownhand.storage.database import WAIT_SECONDS, Database

PAGES_AT_ONCE = 1024  # writers wait while this many are cleared
# From the file format: a B-tree page starts with its type, which gives the length of its header.
_HEADER_BYTES = np.zeros(256, np.int64)
_HEADER_BYTES[[2, 5, 10, 13]] = 12, 12, 8, 8
# Without `auto_vacuum`, other pages start with a page number, whose first byte is below 2 up to this many (137 GB).
_MOST_PAGES = 2**25
# Tries for a moment with no reader on an older state, since giving up means searching the whole file again.
_patiently = Retrying(
    retry=retry_if_not_result(bool),
    wait=wait_fixed(0.01),
    stop=stop_after_delay(WAIT_SECONDS),
    retry_error_callback=lambda _state: False,
)


def size_of(database: Database) -> int:
    """Give the bytes that `wipe` would read."""
    return os.fstat(descriptor_of(database)).st_size if database.is_sqlite else 0


def wipe(database: Database) -> bool:
    """Give False if a long reader is in the way."""
    if not database.is_sqlite:
        return True
    if not empty_log(database):
        return False
    with database.connect() as connection:
        page_size = connection.exec_driver_sql("PRAGMA page_size").scalar_one()
        if not _is_plain(connection):
            return True  # the rest is left to VACUUM
    file = descriptor_of(database)
    for first in range(1, size_of(database) // page_size, PAGES_AT_ONCE):  # page 0 holds the schema only
        if _stale(file, first, page_size) and not _patiently(_clear, database, first, page_size):
            return False
    os.fsync(file)
    return _patiently(empty_log, database)


def _clear(database: Database, first: int, page_size: int) -> bool:
    file = descriptor_of(database)
    with exclusively(database), database.connect() as other, database.write() as connection:
        # With the write lock held and the whole log copied into the file, SQLite has nothing to write there.
        logged, copied = copy_log(other)
        if not 0 <= logged == copied or not _is_plain(connection):
            return False
        for start, length in _stale(file, first, page_size):
            os.pwrite(file, bytes(length), start)
        # Connections must forget the pages that they have cached. A commit sees to the others.
        connection.exec_driver_sql("PRAGMA shrink_memory")
        connection.exec_driver_sql("PRAGMA user_version = 0")
    return True


def _is_plain(connection: Connection) -> bool:
    """Tell whether a page's first byte says what it is."""
    auto_vacuum, pages = (
        connection.exec_driver_sql(f"PRAGMA {one}").scalar_one() for one in ("auto_vacuum", "page_count")
    )
    return not auto_vacuum and pages < _MOST_PAGES


def _stale(file: int, first: int, page_size: int) -> list[tuple[int, int]]:
    """Give the offset and length of each unused middle that isn't all zeros.

    A loop over the pages would keep the interpreter's lock from the verifies.
    """
    content = np.frombuffer(os.pread(file, PAGES_AT_ONCE * page_size, first * page_size), np.uint8)
    pages = np.arange(len(content) // page_size) * page_size
    heads = content[pages[:, None] + np.arange(7)].astype(np.int64)
    header, cells = _HEADER_BYTES[heads[:, 0]], heads[:, 3] << 8 | heads[:, 4]
    starts, ends = header + 2 * cells, ((heads[:, 5] << 8 | heads[:, 6]) - 1) % 65_536 + 1  # 0 stands for 65,536
    middles = (np.column_stack([starts, ends]) + pages[:, None])[(header > 0) & (starts < ends) & (ends <= page_size)]
    edges = middles.ravel()
    used = np.maximum.reduceat(content, edges[edges < len(content)])[::2] > 0
    return [(first * page_size + start, end - start) for start, end in middles[used].tolist()]
