"""Routes on collections."""

from typing import Annotated

from fastapi import Body, Query

from ownhand.api import examples
from ownhand.api.call import Call
from ownhand.api.routing import COLLECTION, Admin, CollectionName, Paged, errors, needs, router_for
from ownhand.service.administration import collections
from ownhand.service.administration.collections import CollectionState
from ownhand.service.administration.paging import Page
from ownhand.service.definitions import CollectionChange
from ownhand.service.enrolment.retrain import Retraining, request_retraining
from ownhand.service.lifecycle import erase

router = router_for("collections")


@router.put(COLLECTION, responses=errors("collection_in_use"))
async def put_collection(
    call: Admin,
    collection: CollectionName,
    change: Annotated[CollectionChange, Body(openapi_examples=examples.COLLECTIONS)],
) -> CollectionState:
    """Create or update a collection. What is measured can't change once it has users. Scope: `admin`."""
    return await collections.put(call.runtime, call.caller.id, collection, change)


@router.get(COLLECTION, responses=errors("collection_not_found"))
async def get_collection(call: Admin, collection: CollectionName) -> CollectionState:
    """Scope: `admin`."""
    return await call.runtime.read(collections.get, call.runtime.store.ring, collection)


@router.get("/v1/collections")
async def list_collections(
    call: Annotated[Call, needs("admin", filtered=True)], paging: Paged
) -> Page[CollectionState]:
    """List by name the collections that the key can reach. Scope: `admin`."""
    return await call.runtime.read(collections.page, call.runtime.store.ring, paging, call.caller.collections)


@router.post(COLLECTION + "/retrain", status_code=202, responses=errors("collection_not_found"))
async def retrain(call: Admin, collection: CollectionName) -> Retraining:
    """Queue every template that today's population would change. Watch `templates_pending`. Scope: `admin`."""
    queued = await call.runtime.long(request_retraining, call.caller.id, collection)
    call.runtime.work_queued.set()
    return queued


@router.delete(COLLECTION, status_code=204, responses=errors("collection_not_found", "collection_in_use"))
async def erase_collection(
    call: Admin,
    collection: CollectionName,
    force: Annotated[bool, Query(description="Needed if it has users.")] = False,
) -> None:
    """Erase the collection and all its users. Scope: `admin`."""
    await call.runtime.long(erase.erase_collection, call.caller.id, collection, force)
