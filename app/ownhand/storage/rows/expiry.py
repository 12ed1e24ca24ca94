"""Deleting old rows a few at a time."""

from sqlalchemy import ColumnElement, delete, inspect, select, tuple_
from sqlalchemy.orm import Session

from ownhand.storage.rows.tables import Row


def delete_some(session: Session, table: type[Row], which: ColumnElement[bool], most: int = 500) -> int:
    """Delete few enough rows for verifies not to wait long, and count them."""
    key = inspect(table).primary_key
    some = select(*key).where(which).limit(most)
    return session.connection().execute(delete(table).where(tuple_(*key).in_(some), which)).rowcount
