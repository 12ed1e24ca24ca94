"""Which other users a template is trained against.

Random ids put a collection's users on a ring, and a template is trained against the enrolled users that follow
its own. That is a fair sample at a cost that doesn't grow, and one number, `population_end`, records who was in it.
"""

from sqlalchemy import Connection, bindparam, func, select

from ownhand.storage.database import Record
from ownhand.storage.tables import parts, profiles, users

_ENROLLED = profiles.c.population_end.is_not(None)
_SOME = select(profiles.c.user_id).distinct().where(profiles.c.collection_id == bindparam("collection"), _ENROLLED)
_COUNT = select(func.count()).select_from(_SOME.limit(bindparam("most")).subquery())


def count(connection: Connection, collection_id: int, most: int) -> int:
    """Count the enrolled users, up to `most`."""
    return connection.execute(_COUNT, {"collection": collection_id, "most": most}).scalar_one()


def following(connection: Connection, collection_id: int, user_id: int, limit: int) -> list[int]:
    """List up to `limit` other enrolled users, in their order round the ring."""
    found: list[int] = []
    for stretch in (profiles.c.user_id > user_id, profiles.c.user_id < user_id):
        query = (
            select(profiles.c.user_id).distinct().where(profiles.c.collection_id == collection_id, _ENROLLED, stretch)
        )
        if len(found) < limit:
            found += connection.scalars(query.order_by(profiles.c.user_id).limit(limit - len(found)))
    return found


def excerpts(connection: Connection, user_ids: list[int], profile: str) -> list[Record]:
    """Give one sealed excerpt for each user, of the same profile if they have it, in the order of their names."""
    query = (
        select(users.c.collection_id, users.c.id, users.c.name, parts.c.profile, parts.c.sealed)
        .join(parts, parts.c.user_id == users.c.id)
        .where(users.c.id.in_(user_ids), parts.c.part == "excerpt")
    )
    rows = sorted(connection.execute(query), key=lambda row: (row.name, row.profile == profile, row.profile))
    return list({row.id: row for row in rows}.values())


def trained_against(connection: Connection, collection_id: int, user_id: int) -> list[int]:
    """List the users with a template whose stretch of the ring covers this one."""
    start, end = profiles.c.user_id, profiles.c.population_end
    covers = ((start < user_id) & ((end >= user_id) | (end < start))) | ((end < start) & (end >= user_id))
    query = select(start).distinct().where(profiles.c.collection_id == collection_id, _ENROLLED, covers)
    return list(connection.scalars(query))


def enrolled_after(connection: Connection, collection_id: int, after: int, limit: int) -> list[int]:
    """Page through the enrolled users by id."""
    query = select(profiles.c.user_id).distinct().where(profiles.c.collection_id == collection_id, _ENROLLED)
    return list(connection.scalars(query.where(profiles.c.user_id > after).order_by(profiles.c.user_id).limit(limit)))
