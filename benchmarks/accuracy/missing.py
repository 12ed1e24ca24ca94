"""Who is accepted when timings are missing from the owner's attempts and from strangers'."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from benchmarks.accuracy.protocols import bench_of, cmu_ten
from benchmarks.accuracy.tables import figure
from ownhand.datafiles.dataset import Entry
from ownhand.evaluation.bench import Account, Bench, Scorer
from ownhand.evaluation.matchers.network import NetworkMatcher
from ownhand.evaluation.metrics import Scores
from ownhand.matching.calibration import threshold_of

KEYS = 11
TIMINGS = 2 * KEYS - 1
"""They are numbered with each key's hold first, and then the gaps between keys."""
HEADINGS = [f"Timings missing, of {TIMINGS}", "Owner accepted", "Strangers accepted"]

Removal = Callable[[Scorer, str, Sequence[Entry]], list[Entry]]
"""Takes timings out of the attempts on a user, whose scorer it may consult."""


class Incomplete(NetworkMatcher):
    """Enrols whole typings, and scores attempts after a removal."""

    def __init__(self, bench: Bench, remove: Removal) -> None:
        super().__init__(bench)
        self._remove = remove

    def enrol(self, account: Account) -> Scorer | None:
        score = super().enrol(account)
        return score and (lambda attempts: score(self._remove(score, account.user, attempts)))


@cache
def without(entry: Entry, *timings: int) -> Entry:
    """Lose them as a caller would: a hold by sending no release, and a gap by marking an edit."""
    events = [dict(event) for event in entry.sample["typing"]]
    for timing in timings:
        if timing < KEYS:
            events[timing]["up"] = None
        else:
            events[timing - KEYS + 1]["edited"] = True
    return replace(entry, values={"typing": lambda: events})


def at_random(count: int) -> Removal:
    rng = np.random.default_rng(0)
    return lambda _score, _user, attempts: [without(one, *rng.permutation(TIMINGS)[:count]) for one in attempts]


def most_telling(count: int, score: Scorer, user: str, attempts: Sequence[Entry]) -> list[Entry]:
    """Remove the timings whose loss, each by itself, gives this user's strangers the highest mean score."""

    def strangers_lacking(timing: int) -> Scores:
        return score([without(one, timing) for one in attempts if one.user != user])

    means = [strangers_lacking(timing).clip(min=0).mean() for timing in range(TIMINGS)]  # unscored is -inf
    return [without(one, *np.argsort(means)[-count:]) for one in attempts]


def rows(data: Path) -> Iterator[list[str]]:
    removals: dict[str, Removal] = {
        "None": at_random(0),
        **{f"{count}, at random": at_random(count) for count in (1, 4, 7, 8)},
        **{f"The {count} that help these strangers most": partial(most_telling, count) for count in (2, 4)},
    }
    protocol, threshold = cmu_ten(data), threshold_of(0.01)
    bench = bench_of(protocol.inputs)
    for label, remove in removals.items():
        (results,) = bench.run(protocol.trials, [Incomplete(bench, remove)])
        yield [label, figure(1 - results.fnmr(threshold).value), figure(results.fmr(threshold).value)]
