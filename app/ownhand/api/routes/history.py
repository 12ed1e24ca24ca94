"""Routes on what has happened."""

from typing import Annotated

from fastapi import Query

from ownhand.api.routing import COLLECTION, Admin, CollectionName, Moment, Paged, errors, router_for, seconds
from ownhand.service.administration import history, statistics
from ownhand.service.administration.history import AttemptRecord, AuditRecord
from ownhand.service.administration.paging import Page
from ownhand.service.administration.statistics import Statistics
from ownhand.service.definitions import TargetFmr
from ownhand.service.names import Label, UserName
from ownhand.service.verification.verdicts import Decision, Reason
from ownhand.storage.rows.verifying.attempts import Filter

router = router_for("history")


@router.get(COLLECTION + "/attempts", responses=errors("collection_not_found"))
async def list_attempts(
    call: Admin,
    collection: CollectionName,
    paging: Paged,
    user: UserName | None = None,
    decision: Decision | None = None,
    reason: Reason | None = None,
    reference: Label | None = None,
    since: Moment = None,
    until: Moment = None,
) -> Page[AttemptRecord]:
    """List attempts, newest first. Scope: `admin`."""
    wanted = Filter(None, decision, reason, reference, seconds(since), seconds(until))
    return await call.runtime.long(history.attempts_page, collection, user, wanted, paging)


@router.get(COLLECTION + "/stats", responses=errors("collection_not_found"))
async def get_stats(
    call: Admin,
    collection: CollectionName,
    since: Moment = None,
    until: Moment = None,
    target_fmr: Annotated[TargetFmr | None, Query(description="Count the attempts that it would have turned.")] = None,
) -> Statistics:
    """Count decisions over time and by score, for the last seven days unless told otherwise. Scope: `admin`."""
    return await call.runtime.long(statistics.statistics, collection, seconds(since), seconds(until), target_fmr)


@router.get("/v1/audit")
async def list_audit(call: Admin, paging: Paged) -> Page[AuditRecord]:
    """List administrative acts, newest first. Scope: `admin`, on all collections."""
    return await call.runtime.read(history.audit_page, paging)
