"""The database and the master keys, as the settings name them."""

import time
from pathlib import Path

from filelock import FileLock
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from ownhand.errors import OwnhandError
from ownhand.settings import Settings
from ownhand.storage import master_keys
from ownhand.storage.database import Database
from ownhand.storage.errors import WrongMasterKey
from ownhand.storage.files import replacing
from ownhand.storage.sealing import KeyRing, new_master_key

DATABASE_FILE = "ownhand.db"
KEY_FILE = "master.key"


class Store:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.database = open_database(settings)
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
        """Refuse keys that can't open everything stored. A new database takes the first, or gets a key file."""
        with self.database.write() as connection:
            self.database.lock_table(connection, "master_keys", from_readers=False)
            needed = master_keys.needed(connection)
            if self.key_file and not needed and not self.key_file.exists():
                self.add_key_to_file()
            ring = self.ring
            if not needed.keys() <= ring.keys.keys():
                raise WrongMasterKey(
                    "Wrong master key: this database holds values under a key that isn't in "
                    f"{self.key_file or 'OWNHAND_MASTER_KEYS'}. An old key can go once `ownhand rotate` has finished."
                )
            if not needed:
                master_keys.declare(connection, ring.writing_id)
            master_keys.check(connection, ring.writing_id, time.time())

    def add_key_to_file(self) -> None:
        """Put a new key first in the key file. The old ones stay, for the backups made under them."""
        path = self.settings.data_dir / KEY_FILE
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock"), mode=0o600):
            older = [path.read_text().strip()] if path.exists() else []
            with replacing(path) as file:
                file.write((",".join([new_master_key(), *older]) + "\n").encode())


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
