"""Deleting what has been kept long enough."""

import time
from collections.abc import Callable
from functools import partial

from sqlalchemy import Connection

from ownhand.service.confirming import CONFIRM_SECONDS
from ownhand.service.definitions import definition_of
from ownhand.service.erasing import BATCH, erase_users, finish_erasures
from ownhand.service.settling import IDEMPOTENCY_SECONDS
from ownhand.storage import attempts, audit, checkpoints, collections, users
from ownhand.storage.store import Store
from ownhand.storage.verifying import SEEN_WITHIN_SECONDS

DAY = 86_400
ROWS = 500  # deleted by one transaction


def sweep(store: Store) -> None:
    """Any number of replicas may do this at once."""
    now = time.time()
    _repeat(store, partial(attempts.expire_samples, before=now - CONFIRM_SECONDS, limit=ROWS))
    _repeat(store, partial(attempts.expire_replies, before=now - IDEMPOTENCY_SECONDS, limit=ROWS))
    with store.database.read() as connection:
        every = collections.page(connection, None, None, None)
    for collection in every:
        retention = definition_of(collection.definition).retention
        if retention.attempt_days:
            before = now - retention.attempt_days * DAY
            _repeat(store, partial(attempts.expire, collection_id=collection.id, before=before, limit=ROWS))
        if retention.idle_days:
            _repeat(store, partial(_erase_idle, name=collection.name, now=now))
    finish_erasures(store)
    checkpoints.empty_log(store.database)


def _repeat(store: Store, delete_some: Callable[[Connection], int]) -> None:
    while True:
        with store.database.write() as connection:
            if not delete_some(connection):
                return


def _erase_idle(connection: Connection, name: str, now: float) -> int:
    collection = collections.find(connection, name, lock=True)
    idle_days = definition_of(collection.definition).retention.idle_days if collection else None
    if not collection or not idle_days:
        return 0
    user_ids = users.lock_idle(connection, collection.id, now - idle_days * DAY - SEEN_WITHIN_SECONDS, BATCH)
    if user_ids:
        erase_users(connection, collection, user_ids)
        audit.record(connection, "retention", "user.erase", collection=name, detail=f"{len(user_ids)} idle users")
    return len(user_ids)
