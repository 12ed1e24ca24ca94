"""Where the use cases' work runs: on the event loop, in a thread, or in a worker process."""

import asyncio
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar, TypeVarTuple
from weakref import WeakValueDictionary

from ownhand.errors import OwnhandError
from ownhand.service.ledger import Ledger
from ownhand.service.workers import Lane, warm_up
from ownhand.storage.database import POOL_SIZE, in_time
from ownhand.storage.direct import open_direct
from ownhand.storage.errors import Damaged, UnknownKey
from ownhand.storage.store import Store

T = TypeVar("T")
Ts = TypeVarTuple("Ts")

TRAINING_SECONDS = 120
JUDGING_SECONDS = 20
SPARE_SECONDS = 120  # a worker that stays idle for five minutes is ended


class Runtime:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.settings = store.settings
        self.enrolling = Lane(self.settings.trainers, TRAINING_SECONDS)
        self.retraining = Lane(self.settings.trainers, TRAINING_SECONDS)
        self.judging = Lane(self.settings.trainers, JUDGING_SECONDS)
        self.direct = open_direct(store.database)
        self.ledger = Ledger(store, self.direct)
        self.work_queued = asyncio.Event()
        self._loop = asyncio.get_running_loop()
        self._spare_until = 0.0
        self._queries = ThreadPoolExecutor(POOL_SIZE, "query")
        self._chores = ThreadPoolExecutor(POOL_SIZE, "chore")
        self._turns: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()

    async def query(self, function: Callable[[Store, *Ts], T], *args: *Ts) -> T:
        """Run a short transaction."""
        return await in_time(self._loop.run_in_executor(self._queries, function, self.store, *args))

    async def chore(self, function: Callable[[Store, *Ts], T], *args: *Ts) -> T:
        """Run database work whose length depends on how much is stored, once the database has shown that it answers."""
        await self.query(ping)
        return await self._loop.run_in_executor(self._chores, function, self.store, *args)

    async def explain(self, error: Exception) -> Exception:
        """If this process has every key that the database needs, a value under an unknown one is damaged."""
        if isinstance(error, UnknownKey):
            with suppress(OwnhandError):
                await self.query(Store.check_master_keys)
                return Damaged("A stored value is damaged.")
        return error

    async def keep_a_spare_worker(self) -> None:
        """Call it before background work, so that a request that comes meanwhile needn't wait for a worker to start."""
        if self._loop.time() >= self._spare_until:
            self._spare_until = self._loop.time() + SPARE_SECONDS
            await asyncio.gather(*(lane.run(warm_up, self.settings) for lane in (self.retraining, self.judging)))

    def turn(self, subject: Hashable) -> asyncio.Lock:
        """Give the lock on which this process's requests about one subject queue, so as not to undo each other."""
        return self._turns.setdefault(subject, asyncio.Lock())


def ping(store: Store) -> None:
    with store.database.connect() as connection:
        connection.exec_driver_sql("SELECT 1")
