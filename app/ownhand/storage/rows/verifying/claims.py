"""Reading what a batch of verifies needs to know about its users: one query for each collection."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import Text, bindparam, func, literal_column, select
from sqlalchemy.orm import aliased

from ownhand.storage.driver import Driver, Statement, among
from ownhand.storage.rows.tables import Attempt, Collection, Part, Profile, User


class SealedProfile(NamedTuple):
    template_version: int
    samples_needed: int
    built_for: str | None
    inputs: str | None
    traces: bytes
    template: bytes | None


class Claim(NamedTuple):
    """What is stored about the user that a sample claims to be from."""

    collection_id: int
    definition: str
    user_id: int | None
    profiles: dict[str, SealedProfile]


_traces, _template = aliased(Part), aliased(Part)
_CLAIMS = (
    select(
        *(Collection.id, Collection.definition, User.name, User.id, Profile.name),
        *(Profile.template_version, Profile.samples_needed, Profile.built_for, Profile.inputs),
        *(_traces.sealed, _template.sealed),
    )
    .select_from(Collection)
    .outerjoin(User, (User.collection_id == Collection.id) & among(User.name, "users"))
    .outerjoin(_traces, (_traces.user_id == User.id) & (_traces.part == literal_column("'traces'", Text)))
    .outerjoin(Profile, (Profile.user_id == User.id) & (Profile.name == _traces.profile))
    .outerjoin(
        _template,
        (_template.user_id == User.id)
        & (_template.part == literal_column("'template'", Text))
        & (_template.profile == _traces.profile),
    )
    .where(Collection.name == bindparam("collection"))
)
_READ = Statement(_CLAIMS, "users", "collection")
_PREFETCH = Statement(  # it touches every page that the verifies will read or change, and gives only one row
    _CLAIMS.with_only_columns(
        *(func.max(column) for column in (Profile.template_version, User.seen_at)),
        *(func.count(func.substr(part.sealed, literal_column("-1"))) for part in (_traces, _template)),
        func.count(select(func.max(Attempt.id)).where(Attempt.user_id == User.id).scalar_subquery()),
    ),
    "users",
    "collection",
)


async def load_claims(driver: Driver, collection: str, users: Iterable[str]) -> dict[str, Claim]:
    """Give a claim for each user, known or not, unless there is no such collection."""
    names = list(set(users))
    await driver.prefetch(_PREFETCH, names, collection)
    rows = await driver.read_among(_READ, names, collection)
    if not rows:
        return {}
    collection_id, definition = rows[0][:2]
    claims = dict.fromkeys(names, Claim(collection_id, definition, None, {}))
    for row in rows:
        name, user_id, profile = row[2:5]
        if user_id is not None and claims[name].user_id is None:
            claims[name] = Claim(collection_id, definition, user_id, {})
        if profile is not None:
            claims[name].profiles[profile] = SealedProfile._make(row[5:])
    return claims
