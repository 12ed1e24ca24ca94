"""Creating, changing and reading collections."""

import time
from collections.abc import Collection
from datetime import datetime
from typing import Any

from pydantic import Field

from ownhand.service.definitions import CollectionChange, Definition, definition_of
from ownhand.service.errors import CollectionInUse
from ownhand.service.finding import find_collection
from ownhand.service.paging import Page, Paging
from ownhand.storage import audit, collections, queue
from ownhand.storage.database import Record
from ownhand.storage.store import Store


class CollectionState(Definition):
    name: str
    users: int
    templates_pending: int = Field(description="Queued or in training.")
    created_at: datetime


def put(store: Store, actor: str, name: str, change: CollectionChange) -> CollectionState:
    with store.database.write() as connection:
        current = collections.find(connection, name, lock=True)
        if current is None and collections.add(
            connection, name, change.applied_to(None).model_dump_json(), time.time()
        ):
            audit.record(connection, actor, "collection.create", collection=name)
        else:
            current = find_collection(connection, name, lock=True)
            if columns := _changed_columns(current, change):
                collections.change(connection, current.id, **columns)
                fields = ", ".join(sorted(change.model_fields_set))
                audit.record(connection, actor, "collection.update", collection=name, detail=fields)
    return get(store, name)


def _changed_columns(current: Record, change: CollectionChange) -> dict[str, Any]:
    before = definition_of(current.definition)
    after = change.applied_to(before)
    if current.users and not after.measures_as(before):
        raise CollectionInUse("What is measured can't change while the collection has users. Make a new collection.")
    if after.model_dump() == before.model_dump():
        return {}
    dates_templates = after.network != before.network
    return {"definition": after.model_dump_json(), "population_version": current.population_version + dates_templates}


def get(store: Store, name: str) -> CollectionState:
    with store.database.read() as connection:
        return _state(find_collection(connection, name), queue.lengths(connection))


def page(store: Store, paging: Paging, among: Collection[str] | None) -> Page[CollectionState]:
    with store.database.read() as connection:
        found = collections.page(connection, paging.position, paging.to_read, among)
        lengths = queue.lengths(connection)
    rows, cursor = paging.cut(found, lambda row: row.name)
    return Page(items=[_state(row, lengths) for row in rows], next_cursor=cursor)


def queue_lengths(store: Store) -> dict[str, int]:
    with store.database.read() as connection:
        lengths = queue.lengths(connection)
        return {row.name: lengths.get(row.id, 0) for row in collections.page(connection, None, None, None)}


def _state(row: Record, lengths: dict[int, int]) -> CollectionState:
    definition = definition_of(row.definition)
    return CollectionState(
        **{field: getattr(definition, field) for field in Definition.model_fields},
        name=row.name,
        users=row.users,
        templates_pending=lengths.get(row.id, 0),
        created_at=row.created_at,
    )
