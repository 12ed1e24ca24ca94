"""Replacing the master key while the service runs."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from ownhand.errors import OwnhandError
from ownhand.service.keys import COMMAND_LINE
from ownhand.storage import audit, checkpoints, master_keys, resealing, users, wiping
from ownhand.storage.store import Store

BATCH = 25  # users a transaction: their verifies wait for it
USERS_A_CHECKPOINT = 40 * BATCH  # with no service running, nothing else keeps SQLite's log short


class Rotation(NamedTuple):
    resealed: int
    damaged: int
    resumed: bool


def rotate(store: Store, progress: Callable[[int, int], None]) -> Rotation:
    """Bring every stored value under the first key. After an interruption, it goes on with the same key."""
    with store.database.read() as connection:
        needed, total = master_keys.needed(connection), users.count(connection)
    resumed = "retiring" in needed.values()
    if store.key_file and not resumed:
        store.add_key_to_file()
    elif len(store.ring.keys) == 1:
        raise OwnhandError("Put a new key first in OWNHAND_MASTER_KEYS, on every replica and here, then run this.")

    ring = store.ring
    with store.database.write() as connection:
        # This waits for the transactions that have found an old key active.
        store.database.lock_table(connection, "master_keys", from_readers=True)
        master_keys.declare(connection, ring.writing_id)
        master_keys.move_others(connection, ring.writing_id, ("active", "restored"), "retiring")

    counts, after = Counter[str](), -1
    while True:
        with store.database.write() as connection:
            master_keys.declare(connection, ring.writing_id)
            if not (owners := resealing.lock_users_after(connection, after, BATCH)):
                master_keys.move_others(connection, ring.writing_id, ("retiring",), "retired")
                if master_keys.needed(connection).keys() != {ring.writing_id}:
                    raise OwnhandError(
                        "A restore or a replica brought in another master key meanwhile. Run this again."
                    )
                audit.record(connection, COMMAND_LINE, "master_key.rotate", detail=f"{counts['resealed']} values")
                break
            counts += resealing.reseal(connection, ring, owners)
        after = owners[-1].id
        counts["users"] += len(owners)
        if counts["users"] % USERS_A_CHECKPOINT == 0:
            checkpoints.catch_up(store.database)
        progress(counts["users"], total)
    wiping.wipe(store.database)
    return Rotation(counts["resealed"], counts["damaged"], resumed)
