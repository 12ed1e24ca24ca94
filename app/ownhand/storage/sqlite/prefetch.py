"""Reading a batch's pages from the disk several at a time, when the file is larger than the system's cache.

SQLite reads one page at a time, and a verify needs about a dozen. A disk serves several reads as quickly as one.
"""

import asyncio
import resource
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import apsw
from pydantic_core import to_json

from ownhand.storage.driver import Keys, Values

THREADS = 6


class Prefetcher:
    def __init__(self, connect: Callable[[], apsw.Connection]) -> None:
        self._connect = connect
        self._connections: dict[int, apsw.Connection] = {}
        self._threads = ThreadPoolExecutor(THREADS, "prefetch")
        self._blocks_read = _blocks_read()

    def disk_was_read(self) -> bool:
        """Tell whether this process has read from a disk since the last call. If not, threads would only cost time."""
        before, self._blocks_read = self._blocks_read, _blocks_read()
        return self._blocks_read > before

    async def run(self, query: str, keys: Keys, values: Values) -> None:
        loop = asyncio.get_running_loop()
        shares = [(to_json(keys[start::THREADS]).decode(), *values) for start in range(min(THREADS, len(keys)))]
        await asyncio.gather(*(loop.run_in_executor(self._threads, self._read, query, share) for share in shares))

    def close(self) -> None:
        self._threads.shutdown()
        for connection in self._connections.values():
            connection.close()

    def _read(self, query: str, values: Values) -> None:
        with suppress(apsw.Error):  # the read that follows meets it again, and reports it
            if (thread := threading.get_ident()) not in self._connections:
                self._connections[thread] = self._connect()
            self._connections[thread].execute(query, values).fetchall()


def _blocks_read() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_inblock
