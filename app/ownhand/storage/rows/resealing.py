"""Encrypting stored values again, under the first master key."""

from collections import Counter
from collections.abc import Sequence
from typing import TypeAlias

from sqlalchemy import select
from sqlalchemy.orm import Session

from ownhand.errors import OwnhandError
from ownhand.storage.encryption import labels
from ownhand.storage.encryption.cipher import FORMAT, Cipher, KeyRing
from ownhand.storage.rows.hosted import checks
from ownhand.storage.rows.hosted.tables import Check
from ownhand.storage.rows.tables import AttemptSample, Event, Part, Reply, Secret, User, Watch
from ownhand.storage.rows.verifying import attempts, watches

Sealed: TypeAlias = User | Part | Reply | AttemptSample | Watch | Check | Secret | Event


def reseal_users(session: Session, ring: KeyRing, users: Sequence[User]) -> Counter[str]:
    """Count the locked users' values that were `resealed`, and those too `damaged` to be."""
    ciphers, ids = {user.id: ring.cipher(user.owner) for user in users}, [user.id for user in users]
    parts = session.scalars(select(Part).where(Part.user_id.in_(ids))).all()
    replies = session.scalars(select(Reply).where(Reply.user_id.in_(ids)).with_for_update()).all()
    samples, sessions = attempts.samples_of(session, ids, lock=True), watches.of_users(session, ids, lock=True)
    return _reseal(
        [
            *((row, ciphers[row.id], labels.RECENT) for row in users),
            *((row, ciphers[row.user_id], labels.of_part(row.part, row.profile)) for row in parts),
            *((row, ciphers[row.user_id], labels.of_reply(row.key)) for row in replies),
            *((row, ciphers[row.user_id], labels.of_sample(row.attempt_id)) for row in samples if row.user_id in ids),
            *((row, ciphers[row.user_id], labels.of_watch(row.key)) for row in sessions),
            *((row, ciphers[row.user_id], labels.of_check(row.id)) for row in checks.of_users(session, ids, lock=True)),
        ]
    )


def reseal_events(ring: KeyRing, events: Sequence[Event]) -> Counter[str]:
    return _reseal([(row, ring.service_cipher(), labels.of_event(row.id)) for row in events])


def reseal_secrets(session: Session, ring: KeyRing) -> Counter[str]:
    secrets = session.scalars(select(Secret).with_for_update()).all()
    return _reseal([(row, ring.service_cipher(), labels.of_secret(row.name)) for row in secrets])


def _reseal(values: Sequence[tuple[Sealed, Cipher, str]]) -> Counter[str]:
    counts = Counter[str]()
    for row, cipher, label in values:
        if row.sealed is None or row.sealed.startswith(FORMAT + cipher.ring.writing_id):
            continue
        try:
            row.sealed = cipher.seal(label, cipher.open(label, row.sealed))
            counts["resealed"] += 1
        except OwnhandError:
            counts["damaged"] += 1
    return counts
