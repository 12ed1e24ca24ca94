"""The keys that sign ID tokens. They are made when first needed, and stored encrypted.

Three are published: the one in use, the one before it, and the next. A relying party that has cached the set therefore
already knows the key that a rotation brings into use.
"""

import time
from functools import lru_cache
from typing import NamedTuple

from joserfc.jwk import KeySet, RSAKey
from pydantic import BaseModel
from sqlalchemy.orm import Session

from ownhand.storage.rows import audit, secrets
from ownhand.storage.rows.tables import Secret
from ownhand.storage.store import Store

ALGORITHM = "RS256"  # the one that every relying party must support
ROTATE_SECONDS = 90 * 86_400
_NAME = "signing keys"


class Keys(NamedTuple):
    signing: RSAKey
    published: KeySet


class SigningKeys(BaseModel):
    """Each key is private, in PEM."""

    rotated_at: float
    previous: str | None
    current: str
    upcoming: str

    def imported(self) -> Keys:
        """It is slow the first time, so call it outside any transaction."""
        published = [_imported(pem) for pem in (self.current, self.upcoming, self.previous) if pem]
        return Keys(_imported(self.current), KeySet([*published]))


def load(store: Store) -> SigningKeys:
    """Give the keys, after making or rotating them if that is due."""
    with store.database.read() as session:
        keys = _read(session, store)
    return keys if keys and not _is_due(keys) else rotate(store, audit.SERVICE, only_if_due=True)


def rotate(store: Store, actor: str, *, revoke: bool = False, only_if_due: bool = False) -> SigningKeys:
    """Bring the next key into use. `revoke` withdraws all the stored ones, as after a leak."""
    fresh = [_generate(), _generate()]  # slow, so before the transaction
    with store.database.write() as session:
        store.database.lock_table(session, Secret.__tablename__)
        old = None if revoke else _read(session, store)
        if old and only_if_due and not _is_due(old):  # another replica came first
            return old
        keys = SigningKeys(
            rotated_at=time.time(),
            previous=old.current if old else None,
            current=old.upcoming if old else fresh[0],
            upcoming=fresh[1],
        )
        secrets.write(session, store.ring, _NAME, keys.model_dump_json().encode())
        audit.record(session, actor, "signing_key.rotate", detail="all revoked" if revoke else "")
    return keys


def _is_due(keys: SigningKeys) -> bool:
    return time.time() > keys.rotated_at + ROTATE_SECONDS


def _read(session: Session, store: Store) -> SigningKeys | None:
    stored = secrets.read(session, store.ring, _NAME)
    return SigningKeys.model_validate_json(stored) if stored else None


def _generate() -> str:
    return RSAKey.generate_key(2048).as_pem(private=True).decode()


@lru_cache(maxsize=8)
def _imported(pem: str) -> RSAKey:
    """Importing checks the key, which is slow. The cache is keyed by the key itself, so it can't go stale."""
    key = RSAKey.import_key(pem, {"use": "sig", "alg": ALGORITHM})
    key.ensure_kid()
    return key
