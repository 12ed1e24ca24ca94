"""The database and the master keys, as the settings name them."""

import os
import tempfile
import time
from pathlib import Path

from filelock import FileLock
from sqlalchemy import URL, make_url, select
from sqlalchemy.exc import ArgumentError

from ownhand.errors import OwnhandError
from ownhand.settings import Settings
from ownhand.storage.database import Database, insert_on
from ownhand.storage.direct import Direct
from ownhand.storage.errors import WrongMasterKey
from ownhand.storage.sealing import KeyRing, new_master_key
from ownhand.storage.tables import master_keys

DATABASE_FILE = "ownhand.db"
KEY_FILE = "master.key"


class Store:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.database = open_database(settings)
        self.direct = Direct(self.database)
        self.key_file = None if settings.master_keys else settings.data_dir / KEY_FILE
        self._ring = KeyRing.parse(settings.master_keys.get_secret_value()) if settings.master_keys else None
        self._key_file_stamp = (0, 0)
        if self.key_file and not self.database.is_sqlite:
            raise OwnhandError("OWNHAND_MASTER_KEYS is required with PostgreSQL. `ownhand keys master` makes a key.")

    @property
    def ring(self) -> KeyRing:
        """The master keys as they are now: `ownhand rotate` replaces the key file under a running service."""
        if self.key_file:
            try:
                found = self.key_file.stat()
            except FileNotFoundError:
                pass
            else:
                if (stamp := (found.st_ino, found.st_mtime_ns)) != self._key_file_stamp:
                    self._ring, self._key_file_stamp = KeyRing.parse(self.key_file.read_text()), stamp
        if self._ring is None:
            raise WrongMasterKey(
                f"The master key file {self.key_file} is missing. Restore it or set OWNHAND_MASTER_KEYS."
            )
        return self._ring

    def check_master_keys(self) -> None:
        """Refuse keys that can't open everything stored, and record the one that will encrypt.

        A new database with no key gets a key file.
        """
        with self.database.write() as connection:
            self.database.lock_table(connection, master_keys.name)
            needed = set(connection.scalars(select(master_keys.c.id)))
            if self.key_file and not needed:
                self._make_key_file(self.key_file)
            ring = self.ring
            if not needed <= ring.keys.keys():
                raise WrongMasterKey(
                    "Wrong master key: this database holds values under a key that isn't in "
                    f"{self.key_file or 'OWNHAND_MASTER_KEYS'}. An old key can go once `ownhand rotate` has finished."
                )
            now = {"writing_at": time.time()}
            record = insert_on(connection, master_keys).values(id=ring.writing_id, **now)
            connection.execute(record.on_conflict_do_update(index_elements=["id"], set_=now))

    @staticmethod
    def _make_key_file(path: Path) -> None:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock"), mode=0o600):
            if not path.exists():
                write_private_file(path, new_master_key() + "\n")


def open_database(settings: Settings) -> Database:
    url = _url_of(settings)
    if url.get_backend_name() == "sqlite":
        path = Path(url.database or "")
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not path.exists():
                path.touch(mode=0o600)  # SQLite gives its side files the same mode
        except OSError as error:
            raise OwnhandError(f"Can't make the database {path}: {error.strerror}.") from None
    return Database(url)


def write_private_file(path: Path, content: str) -> None:
    """Replace the file in one step, readable by its owner alone, and on disk on return."""
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
        draft.write(content)
        draft.flush()
        os.fsync(draft.fileno())
    Path(draft.name).replace(path)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def _url_of(settings: Settings) -> URL:
    if settings.database_url is None:
        return URL.create("sqlite", database=str(settings.data_dir / DATABASE_FILE))
    try:
        url = make_url(settings.database_url.get_secret_value())
    except (ArgumentError, ValueError):
        url = URL.create("unreadable")
    backend = url.get_backend_name()
    if backend in ("postgresql", "postgres"):
        return url.set(drivername="postgresql")
    if backend == "sqlite" and url.database not in (None, "", ":memory:"):
        return url.set(drivername="sqlite")
    raise OwnhandError("OWNHAND_DATABASE_URL must look like postgresql://user:password@host/name or sqlite:///file.")
