"""Reading and writing whole tables as blocks of plain rows, which are the same for both databases."""

from collections.abc import Iterator
from typing import Any, TypeAlias

from sqlalchemy import Connection, delete, func, select, tuple_

from ownhand.storage.database import insert_on
from ownhand.storage.tables import (
    api_keys,
    attempt_samples,
    attempts,
    audit,
    collections,
    erasures,
    metadata,
    parts,
    profiles,
    users,
)

Block: TypeAlias = tuple[str, list[str], list[tuple[Any, ...]]]
"""A table's name, its columns' names, and some of its rows."""

# Parents first, each with its rows a block. What lives for minutes only is left out, or a backup would prolong it.
_COPIED = (
    (api_keys, 5000),
    (erasures, 5000),
    (audit, 5000),
    (collections, 1000),
    (users, 1000),
    (profiles, 5000),
    (parts, 100),
    (attempts, 5000),
)


def count_rows(connection: Connection) -> int:
    return sum(connection.execute(select(func.count()).select_from(table)).scalar_one() for table, _ in _COPIED)


def read_tables(connection: Connection) -> Iterator[Block]:
    for table, limit in _COPIED:
        key = list(table.primary_key)
        first = query = select(table).order_by(*key).limit(limit)
        while rows := connection.execute(query).all():
            yield table.name, table.columns.keys(), [tuple(row) for row in rows]
            query = first.where(tuple_(*key) > tuple(rows[-1]._mapping[column] for column in key))


def write_block(connection: Connection, block: Block) -> None:
    """A row that is already there stays as it is, except that a key revoked on either side is revoked."""
    name, columns, rows = block
    insert = insert_on(connection, metadata.tables[name])
    if name == api_keys.name:
        revoked_at = func.coalesce(api_keys.c.revoked_at, insert.excluded.revoked_at)
        insert = insert.on_conflict_do_update(index_elements=["id"], set_={"revoked_at": revoked_at})
    else:
        insert = insert.on_conflict_do_nothing()
    connection.execute(insert, [dict(zip(columns, row, strict=True)) for row in rows])


def clear_collections(connection: Connection) -> None:
    for table in (attempt_samples, attempts, parts, profiles, users, collections):
        connection.execute(delete(table))
