"""Large collections, made quickly: enrolled users are copied under new names and sealed anew."""

import time

from sqlalchemy import insert, select

from ownhand.matching.training import population_limit
from ownhand.service.definitions import definition_of
from ownhand.storage import collections, places
from ownhand.storage.sealing import Owner
from ownhand.storage.store import Store
from ownhand.storage.tables import ID_SPACE, new_id, parts, profiles, users
from tests.support.server import Site

BATCH = 5000


def multiply(site: Site, name: str, originals: int, total: int) -> None:
    """Grow the collection to `total` users. Number N is a copy of `u{N % originals}`."""
    store = Store(site.as_settings())
    with store.database.read() as connection:
        collection = collections.find(connection, name)
        models = [_model(store, connection, collection.id, f"u{number}") for number in range(originals)]
    limit = population_limit(definition_of(collection.definition).inputs)
    ids = sorted(new_id() for _ in range(total - collection.users))
    for start in range(0, len(ids), BATCH):
        rows = {users: [], profiles: [], parts: []}
        for number, user_id in enumerate(ids[start : start + BATCH], collection.users + start):
            owner, (profile, plain) = Owner(collection.id, user_id, f"u{number}"), models[number % originals]
            vault, now = store.ring.vault(owner), time.time()
            end = (user_id + ID_SPACE // total * min(limit, total - 1)) % ID_SPACE
            rows[users].append({**owner._asdict(), "created_at": now, "seen_at": now, "rejects": 0})
            rows[profiles].append(profile | {"user_id": user_id, "population_end": end, "population_size": limit})
            for part, value in plain.items():
                sealed = vault.seal(places.of_part(part, "default"), value)
                rows[parts].append({"user_id": user_id, "part": part, "profile": "default", "sealed": sealed})
        with store.database.write() as connection:
            for table, values in rows.items():
                connection.execute(insert(table), values)
    with store.database.write() as connection:
        collections.change(connection, collection.id, users=total)
    store.database.flush_log()
    store.database.close()


def _model(store: Store, connection, collection_id: int, name: str) -> tuple[dict, dict[str, bytes]]:
    user_id = connection.scalar(select(users.c.id).where(users.c.collection_id == collection_id, users.c.name == name))
    vault = store.ring.vault(Owner(collection_id, user_id, name))
    profile = connection.execute(select(profiles).where(profiles.c.user_id == user_id)).mappings().one()
    held = connection.execute(select(parts.c.part, parts.c.sealed).where(parts.c.user_id == user_id))
    return dict(profile), {part: vault.open(places.of_part(part, "default"), sealed) for part, sealed in held}
