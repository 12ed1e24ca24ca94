"""What must not come back with a backup: erased users and collections, resets, revoked keys and a deleted webhook."""

import re
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from sqlalchemy.orm import Session

from ownhand.errors import OwnhandError
from ownhand.service.lifecycle.erase import BATCH, delete_some_of, erase_users, hex_id
from ownhand.service.lifecycle.reset import Scope, apply_reset, line_of
from ownhand.storage.encryption.cipher import KeyRing
from ownhand.storage.rows import api_keys, audit, erasures, secrets
from ownhand.storage.rows.hosted import clients
from ownhand.storage.rows.outbox import WEBHOOK
from ownhand.storage.rows.tables import Collection, Reset, User

_ID = "[0-7][0-9a-f]{15}"
_LINE = re.compile(
    rf"erased (?P<erased>{_ID})|revoked (?P<revoked>[0-9a-f]{{12}})"
    rf"|reset (?P<reset>[0-9a-f]{{30}}) (?P<user>{_ID}) (?P<scope>\S+)|(#.*)?"
)


@dataclass(slots=True)
class Revocations:
    erased: list[int] = field(default_factory=list)
    revoked: list[str] = field(default_factory=list)
    resets: list[tuple[str, int, Scope]] = field(default_factory=list)


class LeftOut(NamedTuple):
    users: int
    collections: list[str]
    resets: int


def listed(session: Session) -> Iterator[str]:
    """Give the lines of a list. They hold random ids and digests, and nothing of a person."""
    yield from (f"erased {hex_id(one)}" for one in erasures.every_id(session))
    yield from map(line_of, erasures.every_reset(session))
    yield from (f"revoked {key.id}" for key in api_keys.every(session) if key.revoked_at is not None)
    yield from (f"revoked {client.id}" for client in clients.every(session) if client.revoked_at is not None)


def parse(lines: Iterable[str]) -> Revocations:
    found = Revocations()
    for number, line in enumerate(lines, 1):
        if not (match := _LINE.fullmatch(line.strip())):
            raise OwnhandError(f"Line {number} of the list of erasures isn't one that `ownhand erasures` writes.")
        if match["erased"]:
            found.erased.append(int(match["erased"], 16))
        elif match["revoked"]:
            found.revoked.append(match["revoked"])
        elif match["reset"]:
            found.resets.append((match["reset"], int(match["user"], 16), match["scope"]))
    return found


def enforce(session: Session, ring: KeyRing, revocations: Revocations, only: Collection | None) -> LeftOut:
    """Apply the database's own list of erasures, and `revocations`, to what was just restored.

    A reset that the backup doesn't hold was made after it. `only` is the one collection that was restored, on purpose.
    """
    now, count, resets = time.time(), 0, 0
    for key_id in revocations.revoked:
        api_keys.revoke(session, key_id, now)
        clients.revoke(session, key_id, now)
    if revocations.erased:
        erasures.record(session, None, revocations.erased, now)
    if audit.latest_of(session, "webhook.set", "webhook.delete") == "webhook.delete":
        secrets.remove(session, WEBHOOK)
    if only:
        erasures.undo(session, only.id)
    for collection_id, rows in groupby(erasures.users_still_here(session), itemgetter(0)):
        collection, user_ids = session.get_one(Collection, collection_id), [user_id for _, user_id in rows]
        for start in range(0, len(user_ids), BATCH):
            erase_users(session, collection, user_ids[start : start + BATCH])
        count += len(user_ids)
    erased = [] if only else erasures.collections_still_here(session)
    for collection in erased:
        count += collection.users
        while delete_some_of(session, collection):
            pass
    clients.revoke_orphans(session, now)
    for reset_id, user_id, scope in revocations.resets:
        if session.get(Reset, reset_id) is None:
            session.add(Reset(id=reset_id, user_id=user_id, scope=scope))
            if (user := session.get(User, user_id)) and (only is None or user.collection_id == only.id):
                apply_reset(session, ring, session.get_one(Collection, user.collection_id), user, scope)
                resets += 1
    return LeftOut(count, [collection.name for collection in erased if collection.name], resets)
