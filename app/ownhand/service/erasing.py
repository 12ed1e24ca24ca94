"""Erasing users and collections, and renewing the templates that were trained against them."""

import time
from collections.abc import Sequence
from contextlib import suppress

import structlog
from sqlalchemy import Connection

from ownhand.service.errors import CollectionInUse
from ownhand.service.finding import find_collection, find_user
from ownhand.service.names import Address
from ownhand.storage import audit, checkpoints, collections, erasures, population, queue, users, wiping
from ownhand.storage.database import Record
from ownhand.storage.errors import Unavailable
from ownhand.storage.store import Store

log = structlog.get_logger()

BATCH = 200  # users a transaction, so that verifies get their turn in between
IDS_AT_ONCE = 20_000
TEMPLATES_AN_ERASURE = 100  # about; once that covers a collection, all its templates are renewed without a search
QUICK_WIPE_BYTES = 256 * 2**20  # a larger SQLite file is searched for stray copies after the reply
RENEWAL_DELAY_SECONDS = 5  # erasures within this time share one retraining


def erase_user(store: Store, actor: str, address: Address) -> None:
    with store.database.write() as connection:
        collection, user = find_user(connection, address, lock=True)
        erase_users(connection, collection, [user.id])
        audit.record(connection, actor, "user.erase", collection=address.collection, user_id=user.id)
    _settle(store, collection.id, [user.id])
    _wipe_if_quick(store)


def erase_users(connection: Connection, collection: Record, user_ids: Sequence[int]) -> None:
    """The caller holds the collection's lock. `finish_erasures` does the rest."""
    users.remove(connection, collection.id, user_ids)
    erasures.record(connection, collection.id, user_ids, time.time(), settled=False)
    version = collection.population_version + 1
    collections.change(connection, collection.id, population_version=version, departed_version=version)


def erase_collection(store: Store, actor: str, name: str, force: bool) -> None:
    """Take its name away, which ends all use of it at once, and then empty it."""
    with store.database.write() as connection:
        collection = find_collection(connection, name, lock=True)
        if collection.users and not force:
            raise CollectionInUse(f"The collection has users ({collection.users}). Add ?force=true to erase them too.")
        collections.change(connection, collection.id, name=None)
        erasures.record(connection, collection.id, [collection.id], time.time(), settled=False)
        audit.record(connection, actor, "collection.erase", collection=name, detail=f"{collection.users} users")
    _empty(store, collection.id)
    _settle(store, collection.id, [collection.id])
    _wipe_if_quick(store)


def finish_erasures(store: Store) -> None:
    """Complete what retention, a restore or a crash left undone."""
    while True:
        with store.database.read() as connection:  # one snapshot, so that no collection is settled before it is empty
            abandoned, unsettled = collections.abandoned(connection), erasures.unsettled(connection, IDS_AT_ONCE)
        for collection_id in abandoned:
            _empty(store, collection_id)
        for collection_id in {erased.collection_id for erased in unsettled}:
            _settle(store, collection_id, [one.id for one in unsettled if one.collection_id == collection_id])
        if len(unsettled) < IDS_AT_ONCE:
            break
    _wipe(store)


def _wipe_if_quick(store: Store) -> None:
    with suppress(Unavailable):  # the erasure stands, and `finish_erasures` will try again
        if wiping.size_of(store.database) <= QUICK_WIPE_BYTES:
            _wipe(store)
        else:
            checkpoints.empty_log(store.database)


def _wipe(store: Store) -> None:
    with store.database.read() as connection:
        ids = erasures.unwiped(connection, IDS_AT_ONCE)
    if ids and wiping.wipe(store.database):
        with store.database.write() as connection:
            erasures.mark_wiped(connection, ids)


def _empty(store: Store, collection_id: int) -> None:
    while True:
        with store.database.write() as connection:
            collections.lock(connection, collection_id)
            if not (user_ids := users.ids(connection, collection_id, BATCH)):
                collections.remove(connection, collection_id)
                return
            users.remove(connection, collection_id, user_ids)


def _settle(store: Store, collection_id: int, erased_ids: list[int]) -> None:
    """Queue the templates that were trained against the erased users."""
    with store.database.read() as connection:
        collection = collections.by_id(connection, collection_id)
        if collection and len(erased_ids) * TEMPLATES_AN_ERASURE >= collection.users:
            user_ids = population.enrolled_after(connection, collection_id, -1, collection.users)
        else:
            user_ids = list(
                {one for erased in erased_ids for one in population.trained_against(connection, collection_id, erased)}
            )
    for start in range(0, len(user_ids), BATCH * 10):
        with store.database.write() as connection:
            collections.lock(connection, collection_id)
            queue.add_users(connection, user_ids[start : start + BATCH * 10], time.time() + RENEWAL_DELAY_SECONDS)
    with store.database.write() as connection:
        erasures.settle(connection, erased_ids)
    for erased in erased_ids:  # a warning, so that every log level lets the list of erasures outlive the database
        log.warning("erased", id=erasures.spelt(erased))
