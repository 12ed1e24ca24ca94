"""Steps 1 and 2: reading what is stored about the claimed user, and the request's samples.

Nothing is cached, so no replica can act on a stale row.
"""

import time
from collections.abc import Sequence

from sqlalchemy.orm import Session

from ownhand.service.definitions import definition_of
from ownhand.service.enrolment.retrain import bring_up_to_date
from ownhand.service.errors import no_collection
from ownhand.service.extraction import Request, extract
from ownhand.service.names import Address
from ownhand.service.runtime.runtime import Runtime
from ownhand.service.verification.attempt import Attempt
from ownhand.storage.encryption.cipher import Owner
from ownhand.storage.errors import Unavailable
from ownhand.storage.rows import collections, users
from ownhand.storage.rows.ids import new_id
from ownhand.storage.rows.verifying.claims import Claim, load_claims

_CHANGED = "The collection or the user changed meanwhile."


async def load_each(runtime: Runtime, addresses: Sequence[Address]) -> list[Claim | Exception]:
    claims = {}
    for collection in {address.collection for address in addresses}:
        names = [address.user for address in addresses if address.collection == collection]
        claims[collection] = await load_claims(runtime.driver, collection, names)
    return [claims[address.collection].get(address.user) or no_collection() for address in addresses]


async def load_attempt(runtime: Runtime, request: Request, claim: Claim | None = None, *, add: bool = False) -> Attempt:
    """Extract the samples, and retrain any outdated template that they need. With `add`, an unknown user is made."""
    claim = claim or await runtime.batched(load_each, request.address)
    submission = await extract(runtime, claim.collection_id, claim.definition, request)
    address = submission.address
    if add and claim.user_id is None:
        claim = await runtime.write(_add_user, address, claim)
    if outdated := outdated_profiles(claim, address.profile_or_default):
        for profile in outdated:
            await bring_up_to_date(runtime, claim.collection_id, address._replace(profile=profile))
        definition, claim = claim.definition, await runtime.batched(load_each, address)
        if claim.definition != definition or outdated_profiles(claim, address.profile_or_default):
            raise Unavailable(_CHANGED)
    return Attempt(request, claim, submission)


def outdated_profiles(claim: Claim, profile: str | None = None) -> list[str]:
    """Look only at the named profile if its template takes every sample. If not, the others may be needed too."""
    definition, used = definition_of(claim.definition), claim.profiles
    if profile in used and used[profile].template is not None and definition.has_required_input:
        used = {profile: used[profile]}
    return [name for name, held in used.items() if held.built_for not in definition.up_to_date]


def _add_user(session: Session, address: Address, claim: Claim) -> Claim:
    """Make a user with no samples, for an attempt to belong to."""
    collection = collections.lock(session, claim.collection_id)
    if collection is None or (collection.name, collection.definition) != (address.collection, claim.definition):
        raise Unavailable(_CHANGED)
    user = users.find(session, collection.id, address.user) or users.add(
        session, collection, Owner(collection.id, new_id(), address.user), time.time()
    )
    return claim._replace(user_id=user.id)
