"""What a serving process does unasked, for as long as it runs."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial

import structlog

from ownhand.service import metrics
from ownhand.service.retention import sweep
from ownhand.service.retraining import train_next
from ownhand.service.runtime import Runtime
from ownhand.service.workers import WorkerLost, warm_up
from ownhand.storage import checkpoints
from ownhand.storage.queue import Priority
from ownhand.storage.store import Store

log = structlog.get_logger()

SWEEP_SECONDS = 30
CHECKPOINT_SECONDS = 0.5
PAUSE_AFTER_FAILURE_SECONDS = 2


@asynccontextmanager
async def running(store: Store) -> AsyncIterator[Runtime]:
    runtime = Runtime(store)
    with suppress(WorkerLost):  # to a signal, before it has learned to ignore them
        await runtime.enrolling.run(warm_up, store.settings)
    steps = [("sweep", partial(_sweep, runtime))]
    if store.database.is_sqlite:
        steps.append(("checkpoint", partial(_checkpoint, store)))
    for trainer in range(store.settings.trainers):  # only the first trains what nobody asked for
        steps.append(("retraining", partial(train_next, runtime, Priority.RENEW if trainer else Priority.GROW)))
    tasks = [asyncio.create_task(_forever(name, step)) for name, step in steps]
    try:
        yield runtime
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await runtime.direct.close()


async def _sweep(runtime: Runtime) -> None:
    await runtime.chore(sweep)
    await asyncio.sleep(SWEEP_SECONDS)


async def _checkpoint(store: Store) -> None:
    await asyncio.sleep(CHECKPOINT_SECONDS)
    await asyncio.to_thread(checkpoints.catch_up, store.database)


async def _forever(name: str, step: Callable[[], Awaitable[None]]) -> None:
    task = asyncio.current_task()
    while task and not task.cancelling():  # a step can lose its cancellation, as to an error while it cleans up
        try:
            await step()
        except Exception as error:
            log.warning("background work failed", task=name, exc_info=error)
            metrics.BACKGROUND_FAILURES.labels(name).inc()
            await asyncio.sleep(PAUSE_AFTER_FAILURE_SECONDS)
