"""Rows of profiles, and their sealed parts."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from ownhand.storage.database import Record
from ownhand.storage.places import Part
from ownhand.storage.tables import new_id, parts, profiles

_OF_A_TEMPLATE = ("shape", "trained_at", "population_size", "population_version", "population_end")
_IN_THE_QUEUE = ("priority", "due_at", "ticket")

THIS = (profiles.c.user_id == bindparam("user")) & (profiles.c.name == bindparam("profile"))
_DELETE_PART = delete(parts).where(*(column == bindparam(column.name) for column in parts.primary_key))
_ADD, _ADD_PART = insert(profiles), insert(parts)
_FIND = select(profiles).where(THIS)
_CHANGE = update(profiles).where(THIS)


def find(connection: Connection, user_id: int, name: str) -> Record | None:
    return connection.execute(_FIND, {"user": user_id, "profile": name}).first()


def of_users(connection: Connection, user_ids: Sequence[int]) -> list[Record]:
    """List the profiles that hold samples."""
    query = select(profiles).where(profiles.c.user_id.in_(user_ids), profiles.c.samples > 0)
    return list(connection.execute(query.order_by(profiles.c.name)))


def add(connection: Connection, collection_id: int, user_id: int, name: str) -> None:
    blank = {"revision": new_id(), "samples": 0, "samples_needed": 0, "template_version": 0}
    connection.execute(_ADD, {"collection_id": collection_id, "user_id": user_id, "name": name, **blank})


def change(connection: Connection, user_id: int, name: str, **columns: Any) -> None:
    connection.execute(_CHANGE, {"user": user_id, "profile": name, **columns})


def read_part(connection: Connection, user_id: int, name: str, part: Part) -> bytes | None:
    place = (parts.c.user_id == user_id, parts.c.part == part, parts.c.profile == name)
    sealed: bytes | None = connection.scalar(select(parts.c.sealed).where(*place))
    return sealed


def write_parts(connection: Connection, user_id: int, name: str, sealed: Mapping[Part, bytes]) -> None:
    rows = [{"user_id": user_id, "profile": name, "part": part, "sealed": value} for part, value in sealed.items()]
    connection.execute(_DELETE_PART, rows)
    connection.execute(_ADD_PART, rows)


def forget(connection: Connection, user_id: int, name: str) -> None:
    """Delete the template and the samples. The row stays, so that template versions are never reused."""
    connection.execute(delete(parts).where(parts.c.user_id == user_id, parts.c.profile == name))
    change(connection, user_id, name, revision=new_id(), samples=0, **dict.fromkeys(_OF_A_TEMPLATE + _IN_THE_QUEUE))
