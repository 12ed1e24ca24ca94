"""How a collection's attempts have gone."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import datetime
from itertools import chain, pairwise
from typing import get_args

from pydantic import BaseModel, Field

from ownhand.matching.calibration import threshold_of
from ownhand.service.definitions import definition_of
from ownhand.service.errors import invalid
from ownhand.service.lookup import find_collection
from ownhand.service.verification.verdicts import Decision
from ownhand.storage.rows.verifying import statistics as counts
from ownhand.storage.rows.verifying.statistics import Count
from ownhand.storage.store import Store

DEFAULT_SECONDS = 7 * 86_400
MOST_ATTEMPTS = 200_000  # bounds the time of a call; a busier period is cut to its latest attempts
MOST_STEPS = 48
STEP_SECONDS = (60, 300, 900, 3600, 4 * 3600, 86_400, 7 * 86_400, 30 * 86_400, 365 * 86_400)
BINS_PER_POINT = 4
HIGHEST_BIN = 8 * BINS_PER_POINT


class Period(BaseModel):
    """Periods start at whole steps from the epoch. The first and the last count only from `since` and to `until`."""

    start: datetime
    accept: int = 0
    reject: int = 0
    retry: int = 0
    enrolling: int = 0


class ScoreBin(BaseModel):
    """Scores from `start` up to the next bin's. The last bin has no end."""

    start: float
    accepted: int = 0
    rejected: int = 0
    confirmed: int = Field(default=0, description="Rejected, then confirmed to be the user's.")


class Turned(BaseModel):
    """What another target would have done with the same scores."""

    target_fmr: float
    threshold: float
    accepts_to_rejects: int
    rejects_to_accepts: int
    confirmed: int = Field(description="Those of `rejects_to_accepts` that were confirmed to be the user's.")


class Statistics(BaseModel):
    since: datetime
    until: datetime
    truncated: bool = Field(description=f"Whether `since` was moved up, to count {MOST_ATTEMPTS:,} attempts at most.")
    users: int
    threshold: float
    attempts: int
    decisions: dict[Decision, int]
    reasons: dict[str, int]
    enrolling_reasons: dict[str, int] = Field(description="Those of `reasons` that `enrolling` attempts had.")
    step_seconds: int
    periods: list[Period]
    scores: list[ScoreBin]
    turned: Turned | None


def statistics(
    store: Store, name: str, since: float | None, until: float | None, target_fmr: float | None
) -> Statistics:
    until = min(time.time(), math.inf if until is None else max(until, 0))
    asked = max(until - DEFAULT_SECONDS if since is None else since, 0)
    if asked > until:
        raise invalid("since", "must be before `until`, and not in the future.")
    with store.database.read() as session:
        collection = find_collection(session, name)
        since = counts.start_of_latest(session, collection.id, asked, until, MOST_ATTEMPTS)
        step = next((one for one in STEP_SECONDS if one * MOST_STEPS >= until - since), STEP_SECONDS[-1])
        starts = range(int(since) // step * step, math.ceil(until), step)
        counted = [
            counts.count(session, collection.id, *span, BINS_PER_POINT, HIGHEST_BIN)
            for span in pairwise([since, *starts[1:], until])
        ]
        turned = None
        if target_fmr is not None:
            threshold = threshold_of(target_fmr)
            changes = counts.count_turned(session, collection.id, since, until, threshold)
            turned = Turned(**dict(zip(Turned.model_fields, (target_fmr, threshold, *changes), strict=True)))

    rows = list(chain.from_iterable(counted))
    decisions = _totals(rows, lambda row: row.decision)
    periods = zip(starts, (_totals(period, lambda row: row.decision) for period in counted), strict=False)
    return Statistics(
        since=since,
        until=until,
        truncated=since > asked,
        users=collection.users,
        threshold=threshold_of(definition_of(collection.definition).target_fmr),
        attempts=decisions.total(),
        decisions={decision: decisions[decision] for decision in get_args(Decision)},
        reasons=_totals(rows, lambda row: row.reason),
        enrolling_reasons=_totals(rows, lambda row: row.reason if row.decision == "enrolling" else None),
        step_seconds=step,
        periods=[Period(start=start, **totals) for start, totals in periods],
        scores=_histogram(rows),
        turned=turned,
    )


def _totals(rows: Iterable[Count], by: Callable[[Count], str | None]) -> Counter[str]:
    return sum((Counter({word: row.attempts}) for row in rows if (word := by(row))), Counter())


def _histogram(rows: Iterable[Count]) -> list[ScoreBin]:
    bins = [ScoreBin(start=index / BINS_PER_POINT) for index in range(HIGHEST_BIN + 1)]
    for decision, _, confirmed, index, attempts in rows:
        if index is None or decision == "enrolling":
            continue
        if decision == "accept":
            bins[index].accepted += attempts
        else:
            bins[index].rejected += attempts
            bins[index].confirmed += attempts if confirmed else 0
    return bins
