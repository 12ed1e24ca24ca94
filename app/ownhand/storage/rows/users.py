"""Rows of users. Whoever adds or removes one holds the collection's lock."""

from collections.abc import Sequence

from sqlalchemy import bindparam, delete, func, select
from sqlalchemy.orm import Session

from ownhand.storage.encryption.cipher import Owner
from ownhand.storage.rows.tables import Collection, User
from ownhand.storage.rows.verifying import attempts

_LAST_CHARACTER = "\U0010ffff"
_FIND = select(User).where(User.collection_id == bindparam("collection"), User.name == bindparam("name"))
_LOCK = _FIND.with_for_update(key_share=True)


def find(session: Session, collection_id: int, name: str, *, lock: bool = False) -> User | None:
    return session.scalar(_LOCK if lock else _FIND, {"collection": collection_id, "name": name})


def page(session: Session, collection_id: int, prefix: str, after: str | None, limit: int) -> Sequence[User]:
    start = User.name > after if after is not None and after >= prefix else User.name >= prefix
    query = select(User).where(User.collection_id == collection_id, start)
    if prefix:
        query = query.where(User.name <= prefix + _LAST_CHARACTER * 255)
    return session.scalars(query.order_by(User.name).limit(limit)).all()


def ids_by_name(session: Session, collection_id: int, limit: int, after: str = "") -> dict[str, int]:
    query = select(User.name, User.id).where(User.collection_id == collection_id, User.name > after)
    return dict(session.execute(query.order_by(User.name).limit(limit)).all())


def names_of(session: Session, user_ids: set[int]) -> dict[int, str]:
    """Leave out those who were erased."""
    return dict(session.execute(select(User.id, User.name).where(User.id.in_(user_ids))).all()) if user_ids else {}


def lock_after(session: Session, after: int, limit: int) -> Sequence[User]:
    """Page by id through the users of all collections."""
    query = select(User).where(User.id > after).order_by(User.id).limit(limit)
    return session.scalars(query.with_for_update(key_share=True)).all()


def lock_idle(session: Session, collection_id: int, unseen_since: float, limit: int) -> Sequence[User]:
    """One who is locked is being verified just now, and so isn't idle."""
    query = select(User).where(User.collection_id == collection_id, User.seen_at < unseen_since)
    return session.scalars(query.limit(limit).with_for_update(skip_locked=True)).all()


def count(session: Session) -> int:
    return int(session.scalar(select(func.sum(Collection.users))) or 0)


def add(session: Session, collection: Collection, owner: Owner, now: float) -> User:
    user = User(id=owner.id, collection_id=collection.id, name=owner.name, created_at=now, seen_at=now)
    collection.users += 1
    session.add(user)
    session.flush()  # before any row that refers to it
    return user


def remove(session: Session, collection: Collection, user_ids: Sequence[int]) -> None:
    """Delete users and all that is theirs."""
    # Once they are locked, no verify can add an attempt that the next statement would miss.
    found = session.scalars(select(User.id).where(User.id.in_(user_ids)).order_by(User.id).with_for_update()).all()
    attempts.delete_samples(session, found)
    session.execute(delete(User).where(User.id.in_(found)))
    collection.users -= len(found)
