"""Routes on collections."""

from typing import Annotated

from fastapi import APIRouter, Query, Request

from ownhand.api import examples
from ownhand.api.exchange import Exchange
from ownhand.api.routing import COLLECTION, Admin, CollectionName, Paged, caller_of, described, needs, read
from ownhand.service import collections, erasing, retraining
from ownhand.service.collections import CollectionState
from ownhand.service.definitions import CollectionChange
from ownhand.service.paging import Page
from ownhand.service.retraining import Retraining

router = APIRouter(tags=["collections"])


@router.put(COLLECTION, **described("collection_in_use", body="CollectionChange", examples=examples.COLLECTIONS))
async def put_collection(call: Admin, collection: CollectionName) -> CollectionState:
    """Create or update a collection. What is measured can't change once it has users. Scope: `admin`."""
    return await call.runtime.query(collections.put, call.actor, collection, await read(call, CollectionChange))


@router.get(COLLECTION, **described("collection_not_found"))
async def get_collection(call: Admin, collection: CollectionName) -> CollectionState:
    """Scope: `admin`."""
    return await call.runtime.query(collections.get, collection)


@router.get("/v1/collections", **described())
async def list_collections(
    call: Annotated[Exchange, needs("admin", filtered=True)], request: Request, paging: Paged
) -> Page[CollectionState]:
    """List by name the collections that the key can reach. Scope: `admin`."""
    return await call.runtime.query(collections.page, paging, caller_of(request).collections)


@router.post(COLLECTION + "/retrain", status_code=202, **described("collection_not_found"))
async def retrain(call: Admin, collection: CollectionName) -> Retraining:
    """Queue every template that today's population would change. Watch `templates_pending`. Scope: `admin`."""
    queued = await call.runtime.chore(retraining.request, call.actor, collection)
    call.runtime.work_queued.set()
    return queued


@router.delete(COLLECTION, status_code=204, **described("collection_not_found", "collection_in_use"))
async def erase_collection(
    call: Admin,
    collection: CollectionName,
    force: Annotated[bool, Query(description="Needed if it has users.")] = False,
) -> None:
    """Erase the collection and all its users. Scope: `admin`."""
    await call.runtime.chore(erasing.erase_collection, call.actor, collection, force)
