"""Opening the store for use."""

from ownhand.settings import Settings
from ownhand.storage.migrate import check_schema, migrate
from ownhand.storage.store import Store


def open_store(settings: Settings, *, upgrade: bool = False) -> Store:
    store = Store(settings)
    prepare(store, upgrade=upgrade)
    return store


def prepare(store: Store, *, upgrade: bool) -> None:
    """Refuse a schema or master keys that this process couldn't work with."""
    if upgrade:
        migrate(store.database)
    else:
        check_schema(store.database)
    store.check_master_keys()
