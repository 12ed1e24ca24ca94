"""Webhook events that are still to be delivered. An event is stored only while an address is set."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import delete, func, select, text
from sqlalchemy.orm import Session

from ownhand.storage.driver import Statement, Transaction
from ownhand.storage.rows.expiry import delete_some
from ownhand.storage.rows.ids import first_at
from ownhand.storage.rows.tables import Event

WEBHOOK = "webhook"
"""The name of the secret that holds the address."""


class NewEvent(NamedTuple):
    id: str
    user_id: int | None
    sealed: bytes


_ADD = text(
    "INSERT INTO outbox (id, user_id, sealed, tries, due_at)"
    f" SELECT :id, :user_id, :sealed, 0, 0 FROM secrets WHERE name = '{WEBHOOK}'"
)
_DRIVER_ADD = Statement(_ADD, *NewEvent._fields)


def add(session: Session, events: Sequence[NewEvent]) -> None:
    if events:
        session.execute(_ADD, [event._asdict() for event in events])


async def add_by_driver(transaction: Transaction, events: Sequence[NewEvent]) -> None:
    await transaction.write_each(_DRIVER_ADD, events)


def due(session: Session, now: float, limit: int, *, lock: bool = False) -> Sequence[Event]:
    query = select(Event).where(Event.due_at <= now).order_by(Event.due_at, Event.id).limit(limit)
    return session.scalars(query.with_for_update(skip_locked=True) if lock else query).all()


def of_user(session: Session, user_id: int) -> Sequence[Event]:
    return session.scalars(select(Event).where(Event.user_id == user_id).order_by(Event.id)).all()


def lock_after(session: Session, after: str, limit: int) -> Sequence[Event]:
    return session.scalars(
        select(Event).where(Event.id > after).order_by(Event.id).limit(limit).with_for_update()
    ).all()


def count(session: Session) -> int:
    return session.execute(select(func.count()).select_from(Event)).scalar_one()


def remove(session: Session, ids: Sequence[str] | None = None) -> None:
    session.execute(delete(Event) if ids is None else delete(Event).where(Event.id.in_(ids)))


def expire(session: Session, before: float) -> int:
    return delete_some(session, Event, Event.id < first_at(before))
