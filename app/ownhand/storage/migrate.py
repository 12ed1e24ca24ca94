"""Bringing a database's schema up to this release's."""

from contextlib import nullcontext
from functools import cache
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from filelock import FileLock
from sqlalchemy import Connection

from ownhand.errors import OwnhandError
from ownhand.storage.database import Database

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel holds the migrations inside the package, and a checkout beside app/.
MIGRATIONS = _PACKAGE / "migrations" if (_PACKAGE / "migrations").is_dir() else _PACKAGE.parent.parent / "migrations"
_ADVISORY_LOCK = 0x6F776E68616E64  # "ownhand"


def migrate(database: Database) -> bool:
    """Upgrade in one transaction, under a lock that processes starting together wait on. Gives whether it had to."""
    lock = FileLock(f"{database.engine.url.database}.lock", mode=0o600) if database.is_sqlite else nullcontext()
    with lock, database.write() as connection:
        if not database.is_sqlite:
            connection.exec_driver_sql("SET LOCAL lock_timeout = 0")
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_ADVISORY_LOCK})")
        if _is_current(connection):
            return False
        command.upgrade(alembic_config(connection), "head")
        return True


def check_schema(database: Database) -> None:
    with database.read() as connection:
        if not _is_current(connection):
            raise OwnhandError(
                "The database is empty or has an older schema. Check its address, or run `ownhand migrate`."
            )


def current_schema() -> str | None:
    return _scripts().get_current_head()


def is_empty(database: Database) -> bool:
    with database.read() as connection:
        return MigrationContext.configure(connection).get_current_revision() is None


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config


def _is_current(connection: Connection) -> bool:
    found = MigrationContext.configure(connection).get_current_revision()
    if found is not None and found not in {script.revision for script in _scripts().walk_revisions()}:
        raise OwnhandError(f"The database has schema {found}, which this release doesn't know. Use a newer release.")
    return found == current_schema()


@cache
def _scripts() -> ScriptDirectory:
    return ScriptDirectory(MIGRATIONS)
