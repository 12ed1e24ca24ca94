"""Forgetting a user's templates and samples, in a way that a restore can repeat."""

import hashlib
import time
from typing import TypeAlias

import structlog
from sqlalchemy.orm import Session

from ownhand.service.administration import users
from ownhand.service.administration.users import UserState
from ownhand.service.definitions import definition_of
from ownhand.service.enrolment.forget import forget
from ownhand.service.errors import invalid
from ownhand.service.lifecycle.erase import hex_id
from ownhand.service.lookup import find_user
from ownhand.service.names import Address
from ownhand.service.runtime.runtime import Runtime
from ownhand.storage.encryption.cipher import KeyRing
from ownhand.storage.rows import audit
from ownhand.storage.rows.hosted import checks
from ownhand.storage.rows.ids import time_id
from ownhand.storage.rows.tables import Collection, Reset, User
from ownhand.storage.rows.verifying import attempts
from ownhand.storage.store import Store

log = structlog.get_logger()

Scope: TypeAlias = str
"""`all` or a digest of one profile's name, which must not outlive an erasure; then `:` and a name, for one input."""


async def reset(runtime: Runtime, actor: str, address: Address, input_name: str | None) -> UserState:
    """Forget the profile named, or all, wholly or for one input. Attempt records and the lockout stay."""
    record = await runtime.write(_reset, runtime.store, actor, address, input_name)
    log.warning("reset", line=line_of(record))  # a warning, as an erasure is
    return await users.get(runtime, address)


def _reset(session: Session, store: Store, actor: str, address: Address, input_name: str | None) -> Reset:
    collection, user = find_user(session, address, lock=True)
    if input_name and input_name not in definition_of(collection.definition).inputs:
        raise invalid("input", "is not one of this collection's inputs.")
    scope = ":".join(filter(None, [_digest(user, address.profile) if address.profile else "all", input_name]))
    session.add(record := Reset(id=time_id(time.time()), user_id=user.id, scope=scope))
    apply_reset(session, store.ring, collection, user, scope)
    attempts.delete_samples(session, [user.id], address.profile)
    checks.delete_of_user(session, user.id)  # a link that an intruder holds could enrol them again
    audit.record(session, actor, "user.reset", address.collection, user.id, input_name or "")
    return record


def apply_reset(session: Session, ring: KeyRing, collection: Collection, user: User, scope: Scope) -> None:
    which, _, input_name = scope.partition(":")
    forget(session, ring, collection, user, lambda name: which in ("all", _digest(user, name)), input_name or None)


def line_of(record: Reset) -> str:
    """Give the reset as the list of erasures shows it."""
    return f"reset {record.id} {hex_id(record.user_id)} {record.scope}"


def _digest(user: User, profile: str) -> str:
    return hashlib.sha256(f"{user.id}/{profile}".encode()).hexdigest()[:16]
