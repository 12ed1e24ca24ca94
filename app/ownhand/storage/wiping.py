"""Clearing the last copies of deleted rows out of a SQLite file.

`secure_delete` overwrites a row where it is. But when SQLite repacks a page, it leaves old copies of rows in the
page's unused middle, and those outlive the row. VACUUM clears them, but keeps writers out for as long as it takes to
rewrite the whole file. This zeroes just those unused bytes, a few pages at a time, so a crash can't harm anything.
"""

import os
import struct
from collections.abc import Iterator

from sqlalchemy import Connection

from ownhand.storage.checkpoints import copy_log, descriptor_of, empty_log, exclusively
from ownhand.storage.database import Database

PAGES_AT_ONCE = 1024  # writers wait while this many are cleared
TRIES = 20  # to find a moment with no reader on an older state
# From the file format: a B-tree page starts with its type, which gives the length of its header.
_HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}
# Without `auto_vacuum`, other pages start with a page number, whose first byte is below 2 up to this many (137 GB).
_MOST_PAGES = 2**25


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
        if any(_stale(file, first, page_size)) and not any(_clear(database, first, page_size) for _ in range(TRIES)):
            return False
    os.fsync(file)
    return empty_log(database)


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


def _stale(file: int, first: int, page_size: int) -> Iterator[tuple[int, int]]:
    """Give the offset and length of each unused middle that isn't all zeros."""
    pages = os.pread(file, PAGES_AT_ONCE * page_size, first * page_size)
    for page in range(0, len(pages) - page_size + 1, page_size):
        if header := _HEADER_BYTES.get(pages[page]):
            cells, content = struct.unpack_from(">HH", pages, page + 3)
            start, end = header + 2 * cells, content or 65_536
            if start < end <= page_size and pages[page + start : page + end] != bytes(end - start):
                yield first * page_size + page + start, end - start
