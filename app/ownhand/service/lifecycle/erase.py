"""Erasing users and collections, and renewing the templates that were trained against them."""

import time
from collections.abc import Sequence
from contextlib import suppress

import structlog
from sqlalchemy.orm import Session

from ownhand.service.definitions import definition_of
from ownhand.service.enrolment.retrain import queue_collection
from ownhand.service.errors import Refusal
from ownhand.service.lookup import find_collection, find_user
from ownhand.service.names import Address
from ownhand.service.webhooks.events import EventType, new_event
from ownhand.storage.encryption.cipher import KeyRing
from ownhand.storage.errors import Unavailable
from ownhand.storage.rows import audit, collections, erasures, master_keys, outbox, population, queue, users
from ownhand.storage.rows.hosted import clients
from ownhand.storage.rows.queue import Priority
from ownhand.storage.rows.tables import Collection
from ownhand.storage.store import Store

log = structlog.get_logger()

BATCH = 200  # users a transaction, so that verifies get their turn in between
IDS_AT_ONCE = 20_000
TEMPLATES_AN_ERASURE = 100
"""About how many templates are trained against one user. If that comes to all of them, none is searched for."""
RENEWAL_DELAY_SECONDS = 5  # erasures within this time share one retraining


def erase_user(store: Store, actor: str, address: Address) -> None:
    with store.database.write() as session:
        collection, user = find_user(session, address, lock=True)
        announce_erasure(session, store.ring, "user.erased", collection, [user.name])
        erase_users(session, collection, [user.id])
        audit.record(session, actor, "user.erase", collection=address.collection, user_id=user.id)
    _finish(store, collection.id, [user.id])


def erase_users(session: Session, collection: Collection, user_ids: Sequence[int]) -> None:
    """The caller holds the collection's lock. `finish_erasures` does the rest."""
    users.remove(session, collection, user_ids)
    erasures.record(session, collection.id, user_ids, time.time())
    if definition_of(collection.definition).learns_from_others:
        collection.erasure_version = collection.population_version = collection.population_version + 1


def announce_erasure(
    session: Session, ring: KeyRing, event_type: EventType, collection: Collection, names: Sequence[str | None]
) -> None:
    """The event is tied to no user's row, since the erasure deletes all the events that are."""
    master_keys.declare(session, ring.writing_id)
    outbox.add(session, [new_event(ring, event_type, None, collection=collection.name, user=name) for name in names])


def erase_collection(store: Store, actor: str, name: str, force: bool) -> None:
    """Take its name away, which ends all use of it at once, and then empty it."""
    with store.database.write() as session:
        collection = find_collection(session, name, lock=True)
        if collection.users and not force:
            raise Refusal(
                "collection_in_use",
                f"The collection has users ({collection.users}). Add ?force=true to erase them too.",
            )
        announce_erasure(session, store.ring, "collection.erased", collection, [None])
        collection.name = None
        clients.revoke_orphans(session, time.time())
        erasures.record(session, collection.id, [collection.id], time.time())
        audit.record(session, actor, "collection.erase", collection=name, detail=f"{collection.users} users")
    _empty(store, collection.id)
    _finish(store, collection.id, [collection.id])


def finish_erasures(store: Store) -> None:
    """Complete what retention, a restore or a crash left undone."""
    while True:
        with store.database.read() as session:  # one snapshot, so that no collection is finished before it is empty
            to_empty, unfinished = collections.being_erased(session), erasures.unfinished(session, IDS_AT_ONCE)
        for collection_id in to_empty:
            _empty(store, collection_id)
        for collection_id in {erased.collection_id or 0 for erased in unfinished}:
            _finish(store, collection_id, [one.id for one in unfinished if one.collection_id == collection_id])
        if len(unfinished) < IDS_AT_ONCE:
            return


def delete_some_of(session: Session, collection: Collection) -> bool:
    """Delete some of the collection's users or, once it has none, the collection. Give whether anything is left."""
    if user_ids := users.ids_by_name(session, collection.id, BATCH):
        users.remove(session, collection, list(user_ids.values()))
    else:
        session.delete(collection)
    return bool(user_ids)


def hex_id(erased_id: int) -> str:
    """Give an id as the list of erasures and the log show it."""
    return f"{erased_id:016x}"


def _empty(store: Store, collection_id: int) -> None:
    while True:
        with store.database.write() as session:
            if not ((collection := collections.lock(session, collection_id)) and delete_some_of(session, collection)):
                return


def _finish(store: Store, collection_id: int, erased_ids: list[int]) -> None:
    _queue_renewals(store, collection_id, erased_ids)
    with store.database.write() as session:
        erasures.finish(session, erased_ids)
    for erased in erased_ids:  # every log level keeps warnings, so the log can replace a lost list of erasures
        log.warning("erased", id=hex_id(erased))
    with suppress(Unavailable):  # the erasure stands, and the next sweep empties the log
        store.database.empty_log()


def _queue_renewals(store: Store, collection_id: int, erased_ids: list[int]) -> None:
    """Queue the templates that were trained against the erased users."""
    which = queue.trained_against_anyone()
    with store.database.read() as session:
        collection = session.get(Collection, collection_id)
        renew_all = collection is None or len(erased_ids) * TEMPLATES_AN_ERASURE >= collection.users
        searched = [] if renew_all else erased_ids
        user_ids = list(
            {one for erased in searched for one in population.trained_against(session, collection_id, erased)}
        )
    if renew_all:
        queue_collection(store, collection_id, which, Priority.RENEW, RENEWAL_DELAY_SECONDS)
    for start in range(0, len(user_ids), BATCH * 10):
        with store.database.write() as session:
            collections.lock(session, collection_id)
            due_at = time.time() + RENEWAL_DELAY_SECONDS
            queue.add_users(session, user_ids[start : start + BATCH * 10], which, Priority.RENEW, due_at)
