"""The verify path's way to the database: statements compiled once, run from the event loop on the driver's connection.

Going through a thread, and SQLAlchemy's pool and result objects, costs ten times what these statements do.
"""

from ownhand.storage.database import Database
from ownhand.storage.direct.base import Direct, Statement, Transaction

__all__ = ["Direct", "Statement", "Transaction", "open_direct"]


def open_direct(database: Database) -> Direct:
    """Only the driver in use is loaded."""
    if database.is_sqlite:
        from ownhand.storage.direct.sqlite import DirectSQLite

        return DirectSQLite(database)
    from ownhand.storage.direct.postgresql import DirectPostgreSQL

    return DirectPostgreSQL(database)
