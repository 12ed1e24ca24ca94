"""Worker processes, for work that would hold up the event loop or could crash it."""

import os
import pickle
import signal
from collections import UserList
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from importlib import import_module
from typing import TypeVar, TypeVarTuple

import anyio
from anyio import to_process

from ownhand.logs import configure_logs
from ownhand.settings import Settings
from ownhand.storage.errors import Unavailable
from ownhand.storage.store import Store

T = TypeVar("T")
Ts = TypeVarTuple("Ts")

MOST_WAITING = 64  # jobs in one lane; more are shed
_NICENESS = 10  # a verify gets the processor before any training does
_YIELD_SECONDS = 0.0005  # how long a verify can wait for a worker's core; shorter slows training


class WorkerLost(Unavailable):
    """The worker crashed, or was killed for taking too long."""


class _Crashed(WorkerLost):
    pass


class Lane:
    """A bounded queue for one sort of work, so that no sort waits behind another."""

    def __init__(self, width: int, seconds: float) -> None:
        self.width = width
        self._slots = anyio.Semaphore(width)
        self._processes = anyio.CapacityLimiter(width)
        self._seconds = seconds

    async def run(self, function: Callable[[*Ts], T], *args: *Ts) -> T:
        """Jobs store nothing, so one whose worker died, perhaps before it began, gets another."""
        with suppress(_Crashed):
            return await self.run_once(function, *args)
        return await self.run_once(function, *args)

    async def run_once(self, function: Callable[[*Ts], T], *args: *Ts) -> T:
        if self._slots.statistics().tasks_waiting >= MOST_WAITING:
            raise Unavailable("The service is overloaded.")
        async with self._slots:
            try:
                with anyio.fail_after(self._seconds):
                    return await to_process.run_sync(_call, function, args, cancellable=True, limiter=self._processes)
            except TimeoutError:
                raise WorkerLost("A worker process took too long.") from None
            except anyio.BrokenWorkerProcess:
                raise _Crashed("A worker process stopped before it finished.") from None


class Parcel(UserList[T]):
    """A list that the serving process can hand from one worker to the next without the time of unpacking it."""

    @cached_property
    def data(self) -> list[T]:  # type: ignore[override]
        return pickle.loads(self._packed)  # type: ignore[no-any-return]

    def __getstate__(self) -> bytes:
        return pickle.dumps(self.data) if "data" in vars(self) else self._packed

    def __setstate__(self, packed: bytes) -> None:
        self._packed = packed


@contextmanager
def giving_way() -> Iterator[None]:
    """Keep offering the core to other processes. For a worker's computing only: the timer cuts sleeps short.

    However nice a process is, Linux lets it keep the core until the scheduler's next tick, often 4 ms away.
    """
    computing = True

    def offer(_number: int, _frame: object) -> None:
        os.sched_yield()
        if computing:  # a timer that repeated by itself would fire during the wait, and leave no time for work
            signal.setitimer(signal.ITIMER_REAL, _YIELD_SECONDS)

    signal.signal(signal.SIGALRM, offer)
    signal.setitimer(signal.ITIMER_REAL, _YIELD_SECONDS)
    try:
        yield
    finally:
        computing = False
        signal.setitimer(signal.ITIMER_REAL, 0)


def warm_up(settings: Settings) -> None:
    """Load in a new worker what its first job would otherwise wait for."""
    import_module("ownhand.service.drafting")
    store_of(settings)


@cache
def store_of(settings: Settings) -> Store:
    """Give a worker its own connections, made once."""
    configure_logs(settings.log_level)
    return Store(settings)


def _call(function: Callable[[*Ts], T], args: tuple[*Ts]) -> T:
    _become_a_worker()
    return function(*args)


@cache
def _become_a_worker() -> None:
    # A signal to the whole process group is for the server, which finishes its requests and then ends its workers.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    os.nice(_NICENESS)
