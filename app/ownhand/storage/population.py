"""Which other users a template is trained against.

Random ids put a collection's users on a ring, and a template is trained against the enrolled users that follow
its own. That is a fair sample at a cost that doesn't grow, and one number, `population_end`, records who was in it.
"""

from sqlalchemy import Connection, bindparam, func, select

from ownhand.storage.database import Record
from ownhand.storage.tables import parts, profiles, users

_user, _end = profiles.c.user_id, profiles.c.population_end
_ENROLLED = select(_user).distinct().where(profiles.c.collection_id == bindparam("collection"), _end.is_not(None))
_COUNT = select(func.count()).select_from(_ENROLLED.limit(bindparam("most")).subquery())
_AFTER = _ENROLLED.where(_user > bindparam("after")).order_by(_user).limit(bindparam("most"))


def count(connection: Connection, collection_id: int, most: int) -> int:
    """Count the enrolled users, up to `most`."""
    return connection.execute(_COUNT, {"collection": collection_id, "most": most}).scalar_one()


def following(connection: Connection, collection_id: int, user_id: int, limit: int) -> list[int]:
    """List up to `limit` other enrolled users, in their order round the ring."""
    found = enrolled_after(connection, collection_id, user_id, limit)
    if len(found) < limit:
        found += [one for one in enrolled_after(connection, collection_id, -1, limit - len(found)) if one < user_id]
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
    wraps = _end < _user
    covers = ((_user < user_id) & ((_end >= user_id) | wraps)) | (wraps & (_end >= user_id))
    return list(connection.scalars(_ENROLLED.where(covers), {"collection": collection_id}))


def enrolled_after(connection: Connection, collection_id: int, after: int, limit: int) -> list[int]:
    """Page through the enrolled users by id."""
    return list(connection.scalars(_AFTER, {"collection": collection_id, "after": after, "most": limit}))
