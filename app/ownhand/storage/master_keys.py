"""Which master keys the stored values need, and which may still encrypt.

A key is `active`, then `retiring` (needed, but no longer written with), then `retired`; a replaced key that a backup
brings back is `restored`. Every transaction that stores a sealed value declares its key here, so the list is never
short of one, and a replica with outdated settings can't undo a rotation.
"""

from typing import Literal, TypeAlias

from sqlalchemy import Connection, bindparam, select, text, update

from ownhand.storage.database import insert_on
from ownhand.storage.direct import Statement, Transaction
from ownhand.storage.errors import WrongMasterKey
from ownhand.storage.tables import master_keys

State: TypeAlias = Literal["active", "retiring", "retired", "restored"]

_STATE = select(master_keys.c.state).where(master_keys.c.id == bindparam("id"))
_ADD = text("INSERT INTO master_keys (id, state, checked_at) VALUES (:id, 'active', 0) ON CONFLICT DO NOTHING")
_DIRECT_STATE, _DIRECT_ADD = Statement(_STATE), Statement(_ADD)


def needed(connection: Connection) -> dict[bytes, State]:
    return {row.id: row.state for row in connection.execute(select(master_keys)) if row.state != "retired"}


def declare(connection: Connection, key_id: bytes) -> None:
    """Record that this transaction encrypts with the key, unless it may not."""
    if state := connection.scalar(_STATE, {"id": key_id}):
        _check_active(state)
    else:
        connection.execute(_ADD, {"id": key_id})


async def declare_directly(transaction: Transaction, key_id: bytes) -> None:
    (rows,) = await transaction.read_each(_DIRECT_STATE, [{"id": key_id}])
    if rows:
        _check_active(rows[0][0])
    else:
        await transaction.write_each(_DIRECT_ADD, [{"id": key_id}])


def check(connection: Connection, key_id: bytes, now: float) -> None:
    """Refuse a key that may not encrypt. It writes, to show that the database takes writes, but declares nothing."""
    _check_active(connection.scalar(_STATE, {"id": key_id}) or "active")
    connection.execute(update(master_keys).values(checked_at=now))


def need_again(connection: Connection, key_id: bytes, now: float) -> None:
    """Record that restored values are under this key."""
    row = insert_on(connection, master_keys).values(id=key_id, state="active", checked_at=now)
    replaced = master_keys.c.state != "active"
    connection.execute(row.on_conflict_do_update(index_elements=["id"], set_={"state": "restored"}, where=replaced))


def move_others(connection: Connection, key_id: bytes, before: tuple[State, ...], after: State) -> None:
    others = (master_keys.c.id != key_id) & master_keys.c.state.in_(before)
    connection.execute(update(master_keys).where(others).values(state=after))


def _check_active(state: str) -> None:
    if state != "active":
        raise WrongMasterKey("The first master key was replaced by `ownhand rotate`. Put the newer key first.")
