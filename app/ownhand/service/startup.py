"""Opening the store for use."""

from ownhand.settings import Settings
from ownhand.storage.migrate import check_schema, is_empty, migrate
from ownhand.storage.store import Store


def open_store(settings: Settings, *, upgrade: bool | None = None) -> Store:
    store = Store(settings)
    prepare(store, upgrade=upgrade)
    return store


def prepare(store: Store, *, upgrade: bool | None = None) -> None:
    """Refuse a schema or master keys that this process couldn't work with.

    By default only an empty database is migrated: another may be in use by an older release.
    """
    if upgrade or (upgrade is None and is_empty(store.database)):
        migrate(store.database)
    else:
        check_schema(store.database)
    store.check_master_keys()
