"""Reading the records of attempts and of administrative acts."""

from dataclasses import replace
from datetime import datetime

from pydantic import BaseModel, Field
from sqlalchemy.orm import Session

from ownhand.service.administration.paging import Page, Paging
from ownhand.service.lookup import find_collection
from ownhand.service.verification.verdicts import Decision, Reason
from ownhand.storage.rows import audit, users
from ownhand.storage.rows.ids import time_of
from ownhand.storage.rows.tables import Attempt
from ownhand.storage.rows.verifying import attempts
from ownhand.storage.rows.verifying.attempts import Filter
from ownhand.storage.store import Store


class AttemptRecord(BaseModel):
    attempt_id: str
    at: datetime
    user: str
    profile: str
    decision: Decision
    reason: Reason | None
    detail: str | None
    score: float | None
    scored_on: str | None = Field(description="For a new device: the other profile that gave the score.")
    threshold: float
    calibrated: bool
    template_version: int | None
    reference: str | None
    confirmed_at: datetime | None


class AuditRecord(BaseModel):
    at: datetime
    actor: str = Field(
        description="A key's id, `environment` for OWNHAND_ADMIN_KEY, `command line`, `retention` or `service`."
    )
    action: str
    collection: str | None
    user: str | None = Field(description="Null once the user is erased.")
    detail: str | None


def attempts_page(
    store: Store, name: str, user_name: str | None, wanted: Filter, paging: Paging
) -> Page[AttemptRecord]:
    with store.database.read() as session:
        collection = find_collection(session, name)
        if user_name is not None:
            user = users.find(session, collection.id, user_name)
            if user is None:
                return Page(items=[], next_cursor=None)
            wanted = replace(wanted, user_id=user.id)
        found = attempts.page(session, collection.id, wanted, paging.position, paging.to_read)
    rows, cursor = paging.cut(found, lambda row: row[0].id)
    return Page(items=[attempt_record(*row) for row in rows], next_cursor=cursor)


def attempt_record(attempt: Attempt, user: str) -> AttemptRecord:
    return AttemptRecord.model_validate(
        vars(attempt) | {"attempt_id": attempt.id, "at": time_of(attempt.id), "user": user}
    )


def audit_page(session: Session, paging: Paging) -> Page[AuditRecord]:
    rows, cursor = paging.cut(audit.page(session, paging.position, paging.to_read), lambda row: row[0].id)
    items = [AuditRecord.model_validate(vars(entry) | {"at": time_of(entry.id), "user": user}) for entry, user in rows]
    return Page(items=items, next_cursor=cursor)
