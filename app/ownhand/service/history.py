"""Reading the records of attempts and of administrative acts."""

from dataclasses import replace
from datetime import datetime

from pydantic import BaseModel, Field

from ownhand.service.finding import find_collection
from ownhand.service.paging import Page, Paging
from ownhand.service.verdicts import Decision, Reason
from ownhand.storage import attempts, audit, users
from ownhand.storage.attempts import Filter
from ownhand.storage.database import Record
from ownhand.storage.store import Store
from ownhand.storage.time_ids import time_of


class AttemptRecord(BaseModel):
    attempt_id: str
    at: datetime
    user: str
    profile: str
    decision: Decision
    reason: Reason | None
    detail: str | None
    score: float | None
    threshold: float
    calibrated: bool
    template_version: int | None
    reference: str | None
    confirmed_at: datetime | None


class AuditRecord(BaseModel):
    at: datetime
    actor: str = Field(description="A key's id, `environment` for OWNHAND_ADMIN_KEY, `command line` or `retention`.")
    action: str
    collection: str | None
    user: str | None = Field(description="Null once the user is erased.")
    detail: str | None


def attempts_page(
    store: Store, name: str, user_name: str | None, wanted: Filter, paging: Paging
) -> Page[AttemptRecord]:
    with store.database.read() as connection:
        collection = find_collection(connection, name)
        if user_name is not None:
            user = users.find(connection, collection.id, user_name)
            if user is None:
                return Page(items=[], next_cursor=None)
            wanted = replace(wanted, user_id=user.id)
        found = attempts.page(connection, collection.id, wanted, paging.position, paging.to_read)
    rows, cursor = paging.cut(found, lambda row: row.id)
    return Page(items=[attempt_record(row) for row in rows], next_cursor=cursor)


def attempt_record(row: Record) -> AttemptRecord:
    return AttemptRecord.model_validate({**row._mapping, "attempt_id": row.id, "at": time_of(row.id)})


def audit_page(store: Store, paging: Paging) -> Page[AuditRecord]:
    with store.database.read() as connection:
        rows, cursor = paging.cut(audit.page(connection, paging.position, paging.to_read), lambda row: row.id)
    items = [AuditRecord.model_validate({**row._mapping, "at": time_of(row.id)}) for row in rows]
    return Page(items=items, next_cursor=cursor)
