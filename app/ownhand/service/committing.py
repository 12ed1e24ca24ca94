"""Storing a draft, if the profile is still as its snapshot saw it."""

import math
import time
from typing import Any

from sqlalchemy import Connection

from ownhand.matching.training import population_limit
from ownhand.service.definitions import definition_of
from ownhand.service.drafting import Draft, Trained
from ownhand.service.errors import TooManyProfiles
from ownhand.storage import collections, master_keys, population, profiles, queue, users
from ownhand.storage.database import Record
from ownhand.storage.queue import Priority
from ownhand.storage.store import Store
from ownhand.storage.tables import new_id

MOST_PROFILES = 8
# A template is retrained when its population could be this many times as large. Lower costs more training.
GROWTH = 1.25
GROWTH_DELAY_SECONDS = 2  # lets a burst of enrolments pass first


def commit(store: Store, connection: Connection, draft: Draft) -> bool:
    """Give False, having written nothing, if the draft is out of date."""
    owner, now = draft.owner, time.time()
    collection = collections.find(connection, draft.collection.name, lock=True)
    if collection is None or not _still_holds(connection, draft, collection):
        return False
    if draft.key_id != store.ring.writing_id:
        return False
    master_keys.declare(connection, draft.key_id)
    if not draft.user_exists:
        users.add(connection, owner, now)
    if not draft.parts:
        return True

    is_new_profile = not (draft.before and draft.before.samples)
    if is_new_profile and draft.user_exists and len(profiles.of_users(connection, [owner.id])) >= MOST_PROFILES:
        raise TooManyProfiles(f"A user can have {MOST_PROFILES} profiles. Reset one that is no longer used.")
    if draft.before is None:
        profiles.add(connection, owner.collection_id, owner.id, draft.profile)
    profiles.write_parts(connection, owner.id, draft.profile, draft.parts)
    changes: dict[str, Any] = {"samples": draft.samples, "samples_needed": draft.samples_needed}
    if draft.added:
        changes["revision"] = new_id()

    population_version = draft.collection.population_version
    if (draft.added and draft.had_template) or (draft.trained and not draft.had_template):
        collections.change(connection, collection.id, population_version=collection.population_version + 1)
        population_version += collection.population_version == population_version  # its own change doesn't date it
    if draft.trained:
        changes |= _template_columns(draft, draft.trained, population_version, now)
    profiles.change(connection, owner.id, draft.profile, **changes)
    _queue_what_follows(connection, draft, collection, now)
    return True


def _still_holds(connection: Connection, draft: Draft, collection: Record) -> bool:
    if (collection.id, collection.definition) != (draft.collection.id, draft.collection.definition):
        return False
    user = users.find(connection, collection.id, draft.owner.name, lock=True)
    if (user.id if user else None) != (draft.owner.id if draft.user_exists else None):
        return False
    return _stamp(profiles.find(connection, draft.owner.id, draft.profile)) == _stamp(draft.before)


def _stamp(profile: Record | None) -> tuple[int, int] | None:
    return None if profile is None else (profile.revision, profile.template_version)


def _template_columns(draft: Draft, trained: Trained, population_version: int, now: float) -> dict[str, Any]:
    return {
        "template_version": draft.template_version,
        "shape": trained.shape,
        "trained_at": now,
        "population_size": trained.population_size,
        "population_version": population_version,
        "population_end": trained.population_end,
    }


def _queue_what_follows(connection: Connection, draft: Draft, collection: Record, now: float) -> None:
    user_id, profile = draft.owner.id, draft.profile
    if not draft.trained:
        if draft.had_template:
            queue.add(connection, user_id, profile, Priority.LEARN, now)
        return
    if draft.before and draft.before.ticket is not None:
        queue.finish(connection, user_id, profile, draft.before.ticket)
    if collection.departed_version > draft.collection.population_version:  # someone was erased during training
        queue.add(connection, user_id, profile, Priority.RENEW, now)
    limit = population_limit(definition_of(collection.definition).inputs)
    others = population.count(connection, collection.id, limit + 1) - 1
    enough = others if others == limit else math.ceil(others / GROWTH)
    queue.add_outgrown(connection, collection.id, enough, now + GROWTH_DELAY_SECONDS)
