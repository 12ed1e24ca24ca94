"""Which master keys the stored values need, and which may still encrypt.

A key is `active`, then `retiring` (needed, but no longer written with), then `retired`. Every transaction that
stores a sealed value checks its key here, so a replica with outdated settings can't undo a rotation.
"""

from sqlalchemy import Connection, bindparam, select, update

from ownhand.storage.database import insert_on
from ownhand.storage.direct import Direct, Statement
from ownhand.storage.errors import WrongMasterKey
from ownhand.storage.tables import master_keys

_STATE = select(master_keys.c.state).where(master_keys.c.id == bindparam("id"))
_DIRECT_STATE = Statement(_STATE)


def needed(connection: Connection) -> set[bytes]:
    return set(connection.scalars(select(master_keys.c.id).where(master_keys.c.state != "retired")))


def register(connection: Connection, key_id: bytes, now: float) -> None:
    """Record that a process encrypts with this key."""
    check_active(connection, key_id)
    row = insert_on(connection, master_keys).values(id=key_id, state="active", checked_at=now)
    connection.execute(row.on_conflict_do_update(index_elements=["id"], set_={"checked_at": now}))


def need_again(connection: Connection, key_id: bytes, now: float) -> None:
    """Record that restored values are under this key."""
    row = insert_on(connection, master_keys).values(id=key_id, state="active", checked_at=now)
    was_retired = master_keys.c.state == "retired"
    connection.execute(row.on_conflict_do_update(index_elements=["id"], set_={"state": "retiring"}, where=was_retired))


def check_active(link: Connection | Direct, key_id: bytes) -> None:
    values = {"id": key_id}
    rows = link.rows(_DIRECT_STATE, values) if isinstance(link, Direct) else link.execute(_STATE, values).all()
    if rows and rows[0][0] != "active":
        raise WrongMasterKey("The first master key was replaced by `ownhand rotate`. Put the newer key first.")


def move_others(connection: Connection, key_id: bytes, before: str, after: str) -> None:
    others = (master_keys.c.id != key_id) & (master_keys.c.state == before)
    connection.execute(update(master_keys).where(others).values(state=after))
