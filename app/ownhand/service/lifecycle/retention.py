"""Deleting what has been kept long enough."""

import time
from collections.abc import Callable
from typing import TypeVarTuple

from sqlalchemy.orm import Session

from ownhand.service.checks import records as check_records
from ownhand.service.definitions import definition_of
from ownhand.service.enrolment.confirm import CONFIRM_SECONDS
from ownhand.service.lifecycle.erase import BATCH, announce_erasure, erase_users, finish_erasures
from ownhand.service.verification.record import IDEMPOTENCY_SECONDS
from ownhand.service.webhooks.delivery import KEPT_SECONDS
from ownhand.storage.encryption.cipher import KeyRing
from ownhand.storage.rows import audit, collections, outbox, users
from ownhand.storage.rows.verifying import attempts, watches
from ownhand.storage.rows.verifying.recording import SEEN_WITHIN_SECONDS
from ownhand.storage.store import Store

Ts = TypeVarTuple("Ts")

DAY = 86_400


def sweep(store: Store) -> None:
    """Any number of replicas may do this at once."""
    now = time.time()
    _repeat(store, attempts.expire_samples, now - CONFIRM_SECONDS)
    _repeat(store, attempts.expire_replies, now - IDEMPOTENCY_SECONDS)
    _repeat(store, watches.expire, now)
    _repeat(store, outbox.expire, now - KEPT_SECONDS)
    _repeat(store, check_records.expire, now)
    with store.database.read() as session:
        every = collections.page(session)
    for collection in every:
        retention = definition_of(collection.definition).retention
        if retention.attempt_days:
            _repeat(store, attempts.expire, collection.id, now - retention.attempt_days * DAY)
        if retention.idle_days:
            _repeat(store, _erase_idle, store.ring, collection.id, now)
    finish_erasures(store)
    store.database.empty_log()


def _repeat(store: Store, delete_some: Callable[[Session, *Ts], int], *args: *Ts) -> None:
    while True:
        with store.database.write() as session:
            if not delete_some(session, *args):
                return


def _erase_idle(session: Session, ring: KeyRing, collection_id: int, now: float) -> int:
    collection = collections.lock(session, collection_id)
    idle_days = definition_of(collection.definition).retention.idle_days if collection else None
    if not collection or not idle_days:
        return 0
    idle = users.lock_idle(session, collection.id, now - idle_days * DAY - SEEN_WITHIN_SECONDS, BATCH)
    if idle:
        announce_erasure(session, ring, "user.erased", collection, [user.name for user in idle])
        erase_users(session, collection, [user.id for user in idle])
        detail = f"{len(idle)} idle users"
        audit.record(session, "retention", "user.erase", collection=collection.name, detail=detail)
    return len(idle)
