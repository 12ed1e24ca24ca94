"""What every use case is given: the store, and the places where its work can run."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from functools import partial
from typing import Any, TypeVar, TypeVarTuple
from weakref import WeakValueDictionary

from sqlalchemy import select
from sqlalchemy.orm import Session

from ownhand.errors import OwnhandError
from ownhand.service.runtime.batching import Batcher, Job
from ownhand.service.runtime.workers import WorkerPool
from ownhand.storage.database import POOL_SIZE, in_time
from ownhand.storage.errors import Damaged, UnknownKey
from ownhand.storage.store import Store

T = TypeVar("T")
Ts = TypeVarTuple("Ts")

TRAINING_SECONDS = 120
SCORING_SECONDS = 20
PING_SECONDS = 2


class Runtime:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.driver = store.database.open_driver()
        self.enrolling = WorkerPool(store.settings, TRAINING_SECONDS)
        self.retraining = WorkerPool(store.settings, TRAINING_SECONDS)
        self.scoring = WorkerPool(store.settings, SCORING_SECONDS)
        self.work_queued = asyncio.Event()
        self._loop = asyncio.get_running_loop()
        self._short_work = ThreadPoolExecutor(POOL_SIZE, "short")
        self._long_work = ThreadPoolExecutor(POOL_SIZE, "long")
        self._batchers: dict[object, Batcher[Any, Any]] = {}
        self._locks: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()

    def batched(
        self,
        step: Callable[["Runtime", list[Job]], Awaitable[Sequence[T | Exception]]],
        job: Job,
        *,
        gather: bool = False,
    ) -> Awaitable[T]:
        """Put the job into the step's next batch, on the event loop. See `Batcher`."""
        if step not in self._batchers:
            self._batchers[step] = Batcher(partial(step, self), gather=gather)
        return self._batchers[step].submit(job)

    async def read(self, function: Callable[[Session, *Ts], T], *args: *Ts) -> T:
        """Run the function in a short reading transaction, in a thread."""
        return await self.short(_in_transaction, self.store.database.read, function, args)

    async def write(self, function: Callable[[Session, *Ts], T], *args: *Ts) -> T:
        """Run the function in a short transaction, in a thread, and commit."""
        return await self.short(_in_transaction, self.store.database.write, function, args)

    async def short(self, function: Callable[[*Ts], T], *args: *Ts) -> T:
        return await in_time(self._loop.run_in_executor(self._short_work, function, *args))

    async def long(self, function: Callable[[Store, *Ts], T], *args: *Ts) -> T:
        """Run work whose length depends on how much is stored, for as long as the database shows that it answers."""
        await self.read(_ping)
        work = self._loop.run_in_executor(self._long_work, function, self.store, *args)
        while not (await asyncio.wait([work], timeout=PING_SECONDS))[0]:
            await self.read(_ping)
        return work.result()

    async def explain(self, error: Exception) -> Exception:
        """If this process has every key that the database needs, a value under an unknown one is damaged."""
        if isinstance(error, UnknownKey):
            with suppress(OwnhandError):
                await self.short(self.store.check_master_keys)
                return Damaged("A stored value is damaged.")
        return error

    def lock(self, subject: Hashable) -> asyncio.Lock:
        """Give the lock on which this process's requests about one subject queue, so as not to undo each other."""
        return self._locks.setdefault(subject, asyncio.Lock())


def _in_transaction(begin: Callable[[], AbstractContextManager[Session]], function: Callable[..., T], args: Any) -> T:
    with begin() as session:
        return function(session, *args)


def _ping(session: Session) -> None:
    session.execute(select(1))
