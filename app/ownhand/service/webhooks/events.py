"""Making an event. It goes into the outbox in the transaction that it tells of, and holds no biometrics or score."""

import time
from datetime import UTC, datetime
from typing import Literal, TypeAlias

from pydantic_core import to_json

from ownhand.storage.encryption import labels
from ownhand.storage.encryption.cipher import KeyRing
from ownhand.storage.rows.ids import time_id
from ownhand.storage.rows.outbox import NewEvent
from ownhand.storage.rows.tables import Event

EventType: TypeAlias = Literal[
    "user.locked", "attempt.replay", "attempt.automated", "session.takeover", "user.erased", "collection.erased"
]


def new_event(ring: KeyRing, event_type: EventType, user_id: int | None, **data: str | int | None) -> NewEvent:
    """The event is deleted with the user that `user_id` names."""
    now = time.time()
    event_id = time_id(now)
    body = to_json({"type": event_type, "timestamp": datetime.fromtimestamp(now, UTC), "data": data})
    return NewEvent(event_id, user_id, ring.service_cipher().seal(labels.of_event(event_id), body))


def body_of(ring: KeyRing, event: Event) -> bytes:
    return ring.service_cipher().open(labels.of_event(event.id), event.sealed)
