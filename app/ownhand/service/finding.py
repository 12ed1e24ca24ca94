"""Finding the rows that a call names, or refusing it."""

from sqlalchemy import Connection

from ownhand.service.errors import CollectionNotFound, UserNotFound
from ownhand.service.names import Address
from ownhand.storage import collections, users
from ownhand.storage.database import Record


def find_collection(connection: Connection, name: str, *, lock: bool = False) -> Record:
    if collection := collections.find(connection, name, lock=lock):
        return collection
    raise CollectionNotFound


def find_user(connection: Connection, address: Address, *, lock: bool = False) -> tuple[Record, Record]:
    """Give the collection and the user."""
    collection = find_collection(connection, address.collection, lock=lock)
    if user := users.find(connection, collection.id, address.user, lock=lock):
        return collection, user
    raise UserNotFound
