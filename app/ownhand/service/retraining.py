"""Training templates again: on request, and from the queue in the background."""

import asyncio
import contextlib
import time

import structlog
from pydantic import BaseModel

from ownhand.service import metrics
from ownhand.service.committing import commit
from ownhand.service.drafting import Draft, draft
from ownhand.service.finding import find_collection
from ownhand.service.runtime import Runtime
from ownhand.storage import audit, collections, population, queue, users
from ownhand.storage.errors import Unavailable, WrongMasterKey
from ownhand.storage.queue import Job, Priority
from ownhand.storage.sealing import Owner
from ownhand.storage.store import Store

log = structlog.get_logger()

BATCH = 1000  # users queued by one transaction
POLL_SECONDS = 0.5  # how soon work that another replica queued is seen
GROWTH_REST = 3  # times a training's length: unasked retraining takes a quarter of one core at most


class Retraining(BaseModel):
    queued: int


def request(store: Store, actor: str, name: str) -> Retraining:
    """Queue every template that today's population or network settings would change."""
    with store.database.write() as connection:
        collection = find_collection(connection, name)
        audit.record(connection, actor, "collection.retrain", collection=name)
    queued, after = 0, -1
    while True:
        with store.database.write() as connection:
            collections.lock(connection, collection.id)
            if not (user_ids := population.enrolled_after(connection, collection.id, after, BATCH)):
                return Retraining(queued=queued)
            queued += queue.add_users(connection, user_ids, time.time(), older_than=collection.population_version)
            after = user_ids[-1]


async def train_next(runtime: Runtime, lowest: Priority) -> None:
    """Do one job of the queue down to this priority, or wait a little for one."""
    runtime.work_queued.clear()
    taken = await runtime.query(_take, lowest)
    if taken is None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(POLL_SECONDS):
                await runtime.work_queued.wait()
        return
    job, owner = taken
    await runtime.keep_a_spare_worker()
    started = time.monotonic()
    try:
        made = await runtime.retraining.run(
            draft, runtime.settings, owner.collection_id, owner.name, job.profile, (), "always"
        )
    except Exception as error:
        if isinstance(await runtime.explain(error), Unavailable | WrongMasterKey):
            raise  # the job comes round again when its lease ends
        # It would fail again, so the old template keeps serving.
        log.error("retraining failed", user_row=owner.id, exc_info=error)
        metrics.BACKGROUND_FAILURES.labels("retraining").inc()
        made = None
    if await runtime.query(_store, job, made) and made and made.trained:
        metrics.TRAINING_SECONDS.labels(Priority(job.priority).name.lower()).observe(made.trained.seconds)
    if job.priority == Priority.GROW:
        await asyncio.sleep(GROWTH_REST * (time.monotonic() - started))


def _take(store: Store, lowest: Priority) -> tuple[Job, Owner] | None:
    with store.database.connect() as connection:  # an idle queue shouldn't take the write lock
        if queue.next_due(connection, time.time(), lowest) is None:
            return None
    with store.database.write() as connection:
        job = queue.take(connection, time.time(), lowest)
        user = users.by_id(connection, job.user_id) if job else None
        return (job, users.owner_of(user)) if job and user else None


def _store(store: Store, job: Job, made: Draft | None) -> bool:
    """Commit the new template unless the profile has moved on. Then the job, if it still stands, is done anew."""
    with store.database.write() as connection:
        if made is None or made.owner.id != job.user_id or not made.trained:
            queue.finish(connection, job.user_id, job.profile, job.ticket)
            return False
        if commit(store, connection, made):
            return True
        queue.set_due(connection, job, time.time())
        return False
