"""What must not come back with a backup: erased users and collections, and revoked keys."""

import re
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from sqlalchemy import Connection

from ownhand.errors import OwnhandError
from ownhand.service.erasing import BATCH, erase_users
from ownhand.storage import api_keys, collections, erasures, users
from ownhand.storage.store import Store

_LINE = re.compile(r"erased (?P<erased>[0-7][0-9a-f]{15})|revoked (?P<revoked>[0-9a-f]{12})|(#.*)?")


@dataclass(slots=True)
class Withdrawals:
    erased: list[int] = field(default_factory=list)
    revoked: list[str] = field(default_factory=list)


def listed(store: Store) -> Iterator[str]:
    """Give the lines of a list. They hold random ids, and nothing of a person."""
    with store.database.read() as connection:
        erased, keys = erasures.every_id(connection), api_keys.every(connection)
    yield from (f"erased {erasures.spelt(one)}" for one in erased)
    yield from (f"revoked {key.id}" for key in keys if key.revoked_at is not None)


def parse(lines: Iterable[str]) -> Withdrawals:
    found = Withdrawals()
    for number, line in enumerate(lines, 1):
        if not (match := _LINE.fullmatch(line.strip())):
            raise OwnhandError(f"Line {number} of the list of erasures isn't one that `ownhand erasures` writes.")
        if match["erased"]:
            found.erased.append(int(match["erased"], 16))
        elif match["revoked"]:
            found.revoked.append(match["revoked"])
    return found


def enforce(connection: Connection, carried: Withdrawals) -> int:
    """Erase all that the database's own list or `carried` names, and count the users."""
    now, count = time.time(), 0
    for key_id in carried.revoked:
        api_keys.revoke(connection, key_id, now)
    if carried.erased:
        erasures.record(connection, None, carried.erased, now, settled=True)
    for collection_id, rows in groupby(erasures.users_still_here(connection), lambda row: row.collection_id):
        user_ids = [row.id for row in rows]
        for start in range(0, len(user_ids), BATCH):
            if collection := collections.by_id(connection, collection_id):
                erase_users(connection, collection, user_ids[start : start + BATCH])
        count += len(user_ids)
    for collection_id in erasures.collections_still_here(connection):
        while user_ids := users.ids(connection, collection_id, BATCH):
            users.remove(connection, collection_id, user_ids)
            count += len(user_ids)
        collections.remove(connection, collection_id)
    return count
