"""Training again after an import, since its first users were trained before the others were there as impostors."""

import time
from collections.abc import Sequence

from rich.progress import Progress

from ownhand.cli.importer.sending import Outcome
from ownhand.cli.importer.target import Target

LEAST_SHARE = 0.2
"""Retraining covers the whole collection, so it is skipped if the file holds a smaller share of its users."""
POLL_SECONDS = 0.2
STALL_SECONDS = 60  # logins can keep a live collection's queue from ever being empty


def retrain_if_worthwhile(target: Target, outcomes: Sequence[Outcome], bars: Progress) -> int:
    """Ask for retraining and wait for it, so that scores are final when the command ends. Give how many were queued."""
    client = target.client
    if target.inputs is None or not any(outcome.changed and outcome.is_enrolled for outcome in outcomes):
        return 0
    if len(outcomes) < LEAST_SHARE * client.get_collection(target.name).users:
        return 0
    queued = client.retrain(target.name).queued
    task = bars.add_task("Retraining", total=queued)
    fewest, moved = queued, time.monotonic()
    while (
        pending := client.get_collection(target.name).templates_pending
    ) and time.monotonic() - moved < STALL_SECONDS:
        if pending < fewest:
            fewest, moved = pending, time.monotonic()
            bars.update(task, completed=queued - pending)
        time.sleep(POLL_SECONDS)
    return queued
