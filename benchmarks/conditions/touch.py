"""Measure touch on held-out people, altered copies and fakes."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TypeAlias

import numpy as np

from benchmarks.accuracy.protocols import PROTOCOLS, Protocol, bench_of
from benchmarks.accuracy.tables import figure, markdown
from ownhand.datafiles.dataset import Entry
from ownhand.evaluation.bench import Step, Test
from ownhand.evaluation.matchers.network import NetworkMatcher
from ownhand.inputs.keys.events import TOUCH_FIELDS
from ownhand.inputs.offline import Numbers
from ownhand.matching.calibration import threshold_of

Change: TypeAlias = Callable[[Numbers], Numbers]
"""Alters one typing's touch, which has a row for each key and a column for each field. NaN leaves a value out."""

NAMES = {"Pad": "phone-pad", "PIN": "phone-pin"}
AVERAGE, NOISE = np.array([0, 0, 0.6, 144]), np.array([17, 17, 0.028, 13])
"""Of each field in the phone set: its mean, and one person's standard deviation on one key."""

_rng = np.random.default_rng(0)
_BIAS = NOISE * (np.array([0.5, 1.5, 0, 0]) + _rng.standard_normal((11, 4)) * [1, 0.7, 0, 0])


def _noise(touch: Numbers) -> Numbers:
    return np.asarray(NOISE * _rng.standard_normal(touch.shape))


COPIES: dict[str, Change] = {
    "Other units": lambda touch: touch * [0.004, 0.006, 255, 0.01],
    "Rounded to steps of twice the noise": lambda touch: np.round(touch / (2 * NOISE)),
    "Noise doubled in variance": lambda touch: touch + _noise(touch),
    "Everybody misses each key the same way": lambda touch: touch + _BIAS[: len(touch)],
    "Nothing but noise": lambda touch: AVERAGE + _noise(touch),
}
FAKES: dict[str, Change] = {
    "No touch, or zeros": lambda touch: touch * 0,
    "No `x`": lambda touch: touch * [np.nan, 1, 1, 1],
    "The average, with a little noise": lambda touch: AVERAGE + 0.4 * _noise(touch),
    "Huge values": lambda touch: 1e300 * _noise(touch),
}


def changed(entry: Entry, change: Change) -> Entry:
    events = entry.sample["typing"]
    touch = change(np.array([[event.get(field) for field in TOUCH_FIELDS] for event in events], float))
    taps = [
        event | {field: None if np.isnan(value) else value for field, value in row if field in event}
        for event, row in zip(events, (zip(TOUCH_FIELDS, row, strict=True) for row in touch.tolist()), strict=True)
    ]
    return replace(entry, values={"typing": lambda: taps})


def measure(protocol: Protocol, half: int, change: Change = np.asarray, *, enrolment_too: bool = True) -> list[str]:
    """Give EER, FMR and FNMR where both owners and strangers are of one half of the people. Anybody may be company."""
    everybody = sorted({user for (step,) in protocol.trials for user in step.enrol})
    chosen = set(everybody[half::2])
    originals = {id(e): e for (step,) in protocol.trials for test in step.tests.values() for e in test.attacks}
    originals |= {id(e): e for (step,) in protocol.trials for entries in step.enrol.values() for e in entries}
    copy = cache(lambda key: changed(originals[key], change))

    def copies(entries: list[Entry]) -> list[Entry]:
        return [copy(id(entry)) for entry in entries]

    def copied(step: Step) -> Step:
        enrol = {user: copies(entries) for user, entries in step.enrol.items()} if enrolment_too else step.enrol
        tests = {
            user: Test(copies(test.genuine), copies([entry for entry in test.attacks if entry.user in chosen]))
            for user, test in step.tests.items()
            if user in chosen
        }
        return Step(enrol, tests)

    bench, threshold = bench_of(protocol.inputs), threshold_of(0.01)
    (results,) = bench.run([[copied(step)] for (step,) in protocol.trials], [NetworkMatcher(bench)])
    return [figure(rate.value) for rate in (results.eer(), results.fmr(threshold), results.fnmr(threshold))]


def _table(data: Path, title: str, cases: Mapping[str, Callable[[Protocol], list[str]]]) -> str:
    protocols = [PROTOCOLS[name](data) for name in NAMES.values()]
    rows = [[label, *(cell for one in protocols for cell in case(one))] for label, case in cases.items()]
    return markdown([title, *(f"{name} {rate}" for name in NAMES for rate in ("EER", "FMR", "FNMR"))], rows)


def devices(data: Path) -> str:
    halves = enumerate(["The people on whom settings were chosen", "**The other people**"])
    cases = {label: partial(measure, half=half) for half, label in halves}
    cases |= {label: partial(measure, half=1, change=change) for label, change in COPIES.items()}
    return _table(data, "Data", cases)


def fakes(data: Path) -> str:
    cases = {label: partial(measure, half=1, change=change, enrolment_too=False) for label, change in FAKES.items()}
    return _table(data, "Sent at login", cases)
