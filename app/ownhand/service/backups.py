"""Backing up and restoring, within one kind of database or across the two."""

import time
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TypeAlias

from ownhand.errors import OwnhandError
from ownhand.service import withdrawals
from ownhand.service.keys import COMMAND_LINE
from ownhand.service.startup import prepare
from ownhand.service.withdrawals import Withdrawals
from ownhand.storage import audit, collections, copying, master_keys, users, wiping
from ownhand.storage.backup_file import is_backup, read_blocks, write_blocks
from ownhand.storage.copying import Block
from ownhand.storage.errors import WrongMasterKey
from ownhand.storage.files import replacing
from ownhand.storage.migrate import SCHEMA, is_empty
from ownhand.storage.store import Store

Progress: TypeAlias = Callable[[int, int], None]
"""Takes the rows done and the rows in all."""


class Restored(NamedTuple):
    made_at: float
    users: int
    erased_again: int


def back_up(store: Store, path: Path, progress: Progress) -> int:
    """Write one consistent state of the database, and count its users. The file appears only once it is whole."""
    if path.exists() and not is_backup(path):
        raise OwnhandError(f"{path} exists and isn't a backup, so it won't be replaced.")
    with replacing(path) as file, store.database.read() as connection:
        rows, user_count = copying.count_rows(connection), users.count(connection)
        keys = sorted(master_keys.needed(connection))
        head = {"schema": SCHEMA, "made_at": time.time(), "rows": rows, "master_keys": keys}
        write_blocks(file, store.ring, chain([head], _reported(copying.read_tables(connection), rows, progress)))
    with store.database.write() as connection:
        audit.record(connection, COMMAND_LINE, "backup", detail=f"{user_count} users")
    return user_count


def restore(store: Store, file: BinaryIO, carried: Withdrawals, progress: Progress, *, replace: bool) -> Restored:
    """Check the whole backup, then load it in one transaction, less what this database or `carried` has erased."""
    head = _check(store, file)
    prepare(store, upgrade=is_empty(store.database))
    with store.database.write() as connection:
        for table in ("collections", "users"):
            store.database.lock_table(connection, table, from_readers=False)
        if not replace and collections.page(connection, None, 1, None):
            raise OwnhandError(
                "This database already has collections. Pass --replace to put the backup in their place."
            )
        copying.clear_collections(connection)
        blocks = read_blocks(file, store.ring)
        next(blocks)
        for block in _reported(blocks, head["rows"], progress):
            copying.write_block(connection, block)
        for key_id in head["master_keys"]:
            master_keys.need_again(connection, key_id, time.time())
        erased = withdrawals.enforce(connection, carried)
        user_count = users.count(connection)
        audit.record(connection, COMMAND_LINE, "restore", detail=f"{user_count} users")
    wiping.wipe(store.database)
    return Restored(head["made_at"], user_count, erased)


def _check(store: Store, file: BinaryIO) -> dict[str, Any]:
    blocks = read_blocks(file, store.ring)
    head: dict[str, Any] = next(blocks)
    if head["schema"] != SCHEMA:
        raise OwnhandError(f"The backup has schema {head['schema']}, which this release can't load.")
    if not set(head["master_keys"]) <= store.ring.keys.keys():
        raise WrongMasterKey("The backup was made during a rotation, and needs the older master key too. Add that key.")
    for _ in blocks:
        pass
    return head


def _reported(blocks: Iterable[Block], total: int, progress: Progress) -> Iterator[Block]:
    done = 0
    for block in blocks:
        yield block
        done += len(block[2])
        progress(done, total)
