"""Bringing a database's schema up to this release's."""

from contextlib import nullcontext
from pathlib import Path

from sqlalchemy import Connection, inspect

from ownhand.errors import OwnhandError
from ownhand.storage.database import Database

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel holds the migrations inside the package, and a checkout beside app/.
MIGRATIONS = _PACKAGE / "migrations" if (_PACKAGE / "migrations").is_dir() else _PACKAGE.parent.parent / "migrations"
# A migration's file name starts with its revision, so a start with nothing to do needn't load Alembic.
_REVISIONS = sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
SCHEMA = _REVISIONS[-1]
_ADVISORY_LOCK = 0x6F776E68616E64  # "ownhand"


def migrate(database: Database) -> bool:
    """Upgrade in one transaction, under a lock that processes starting together wait on. Gives whether it had to."""
    lock = database.file_lock() if database.is_sqlite else nullcontext()
    with lock, database.write() as connection:
        if not database.is_sqlite:
            if connection.exec_driver_sql("SHOW server_encoding").scalar() != "UTF8":
                raise OwnhandError("User ids can be in any script, so make the database with ENCODING 'UTF8'.")
            connection.exec_driver_sql("SET LOCAL lock_timeout = 0")
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_ADVISORY_LOCK})")
        if _schema_of(connection) == SCHEMA:
            return False
        from alembic import command, config

        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(settings, "head")
        return True


def check_schema(database: Database) -> None:
    with database.read() as connection:
        if _schema_of(connection) != SCHEMA:
            raise OwnhandError(
                "The database is empty or its schema is old. Check its address, or run `ownhand migrate`."
            )


def is_empty(database: Database) -> bool:
    with database.read() as connection:
        return _schema_of(connection) is None


def _schema_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    found: str | None = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    if found is not None and found not in _REVISIONS:
        raise OwnhandError(f"The database has schema {found}, which this release doesn't know. Use a newer release.")
    return found
