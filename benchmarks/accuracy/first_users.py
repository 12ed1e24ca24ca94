"""How many strangers get in while few people are enrolled, and the threshold rests mostly on synthetic ones."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks.accuracy.protocols import CMU, PROTOCOLS, Cut, Protocol, among, bench_of, read, unseen_strangers
from benchmarks.accuracy.tables import figure
from ownhand.datafiles.dataset import Entry
from ownhand.evaluation import metrics
from ownhand.evaluation.matchers.network import NetworkMatcher
from ownhand.evaluation.results import Results
from ownhand.matching.calibration import threshold_of

OTHERS = 0, 14, 20
HEADINGS = ["Other people enrolled", *map(str, OTHERS), "Worst user", "At 0.1%"]
ENROLLED = 10


def joined(name: str, count: int, enrolled_by: int, later: slice, data: Path) -> Protocol:
    """Stand in for a long text by joining typings. Users enrol with those just before `enrolled_by`."""
    dataset = read(data / name)
    people = {}
    for user, entries in dataset.people.items():
        used = entries[enrolled_by - count * ENROLLED : enrolled_by] + entries[later]
        people[user] = [_as_one(used[end - count : end]) for end in range(count, len(used) + 1, count)]
    spec = dataset.inputs["typing"]
    trials = unseen_strangers(people, Cut(slice(ENROLLED), slice(ENROLLED, None), slice(ENROLLED, None)))
    return Protocol({"typing": spec | {"phrase": spec["phrase"] * count}}, trials)


def _as_one(typings: list[Entry]) -> Entry:
    """Nobody typed the gap from one typing to the next, so it is marked as an edit, which leaves it out."""
    events = []
    for typing in typings:
        first, *rest = typing.sample["typing"]
        events += [first | {"edited": True}, *rest]
    return replace(typings[0], values={"typing": lambda: events})


TRIED: dict[str, Callable[[Path], Protocol]] = {
    "cmu-ten, 11 keys": PROTOCOLS["cmu-ten"],
    "cmu-ten, three typings joined": partial(joined, CMU, 3, 200, slice(200, 250)),
    "bksd, 16 keys": PROTOCOLS["bksd"],
    "bksd, two typings joined": partial(joined, "keystroke/bksd-phrase.csv", 2, 110, slice(150, 250)),
    "gait, 59 features": PROTOCOLS["gait"],
}


def rows(data: Path) -> Iterator[list[str]]:
    usual, strict = threshold_of(0.01), threshold_of(0.001)
    for label, make in TRIED.items():
        protocol = make(data)
        found = [_beside(others, protocol, data) for others in OTHERS]
        worst_user = max(metrics.fmr(user.attacks, usual) for results in found for user in results.users)
        worst_strict = max(results.fmr(strict).value for results in found)
        yield [label, *map(figure, [*(results.fmr(usual).value for results in found), worst_user, worst_strict])]


def _beside(others: int, protocol: Protocol, data: Path) -> Results:
    """A set with too few people enrols all that it has."""
    bench = bench_of(protocol.inputs)
    return bench.run(among(others + 1, lambda _: protocol, data).trials, [NetworkMatcher(bench)])[0]
