"""Letting concurrent verifies share one commit."""

import asyncio
import time

from ownhand.service.settling import Attempt, Held, Settled, settle
from ownhand.storage.batching import Batcher
from ownhand.storage.database import WAIT_SECONDS
from ownhand.storage.direct import Direct
from ownhand.storage.store import Store

POLL_SECONDS = 0.002  # for a user's lock in PostgreSQL


class Ledger:
    def __init__(self, store: Store, direct: Direct) -> None:
        self._store, self._direct = store, direct
        self._attempts = Batcher(self._settle)

    async def enter(self, attempt: Attempt) -> Settled:
        """Give the outcome once the attempt's record is on disk."""
        patient_until = time.monotonic() + WAIT_SECONDS
        while True:
            try:
                return await self._attempts.submit(attempt)
            except Held:
                if time.monotonic() > patient_until:
                    raise
            await asyncio.sleep(POLL_SECONDS)

    async def _settle(self, attempts: list[Attempt]) -> list[Settled | Exception]:
        return await self._direct.transact(
            lambda transaction: settle(transaction, self._store.ring, attempts), alone=len(attempts) == 1
        )
