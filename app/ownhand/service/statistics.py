"""How a collection's attempts have gone."""

import math
import time
from collections import Counter
from datetime import datetime
from itertools import pairwise
from typing import get_args

from pydantic import BaseModel, Field

from ownhand.service.definitions import definition_of
from ownhand.service.errors import InvalidRequest
from ownhand.service.finding import find_collection
from ownhand.service.verdicts import Decision
from ownhand.storage import tallies
from ownhand.storage.store import Store

DEFAULT_SECONDS = 7 * 86_400
MOST_ATTEMPTS = 200_000  # bounds the time of a call; a busier period is cut to its latest attempts
MOST_STEPS = 48
STEP_SECONDS = (60, 300, 900, 3600, 4 * 3600, 86_400, 7 * 86_400, 30 * 86_400)
BINS_PER_POINT = 4
HIGHEST_BIN = 8 * BINS_PER_POINT


class Period(BaseModel):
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


class Statistics(BaseModel):
    since: datetime
    until: datetime
    truncated: bool = Field(description=f"Whether `since` was moved up, to count {MOST_ATTEMPTS:,} attempts at most.")
    users: int
    threshold: float
    attempts: int
    decisions: dict[Decision, int]
    reasons: dict[str, int]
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
        raise InvalidRequest("since", "must be before `until`, and not in the future.")
    with store.database.read() as connection:
        collection = find_collection(connection, name)
        since = tallies.start_of_latest(connection, collection.id, asked, until, MOST_ATTEMPTS)
        step = next((one for one in STEP_SECONDS if one * MOST_STEPS >= until - since), 365 * 86_400)
        edges = [since, *range((int(since) // step + 1) * step, math.ceil(until), step), until]
        counted = [tallies.count(connection, collection.id, *span, BINS_PER_POINT) for span in pairwise(edges)]
        turned = None
        if target_fmr is not None:
            threshold = -math.log10(target_fmr)
            lost, gained = tallies.count_turned(connection, collection.id, since, until, threshold)
            turned = Turned(
                target_fmr=target_fmr, threshold=threshold, accepts_to_rejects=lost, rejects_to_accepts=gained
            )

    periods, decisions, reasons = [], Counter(dict.fromkeys(get_args(Decision), 0)), Counter[str]()
    bins = [Counter[str]() for _ in range(HIGHEST_BIN + 1)]
    for start, rows in zip(edges, counted, strict=False):
        period = Counter[str]()
        for decision, reason, confirmed, score_bin, attempts in rows:
            period[decision] += attempts
            if reason:
                reasons[reason] += attempts
            if score_bin is not None:
                counts = bins[min(max(score_bin, 0), HIGHEST_BIN)]
                counts["accepted" if decision == "accept" else "rejected"] += attempts
                counts["confirmed"] += attempts if confirmed and decision != "accept" else 0
        periods.append({"start": start // step * step, **period})
        decisions.update(period)
    return Statistics.model_validate(
        {
            "since": since,
            "until": until,
            "truncated": since > asked,
            "users": collection.users,
            "threshold": -math.log10(definition_of(collection.definition).target_fmr),
            "attempts": decisions.total(),
            "decisions": decisions,
            "reasons": reasons,
            "step_seconds": step,
            "periods": periods,
            "scores": [{"start": index / BINS_PER_POINT, **counts} for index, counts in enumerate(bins)],
            "turned": turned,
        }
    )
