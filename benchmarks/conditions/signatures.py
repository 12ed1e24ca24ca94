"""Signatures against skilled forgers, on the writers of SVC2004 who played no part in choosing settings."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeAlias

import numpy as np
from scipy.ndimage import gaussian_filter1d

from benchmarks.accuracy.protocols import SIGNATURES, Strokes, read, without_pressure
from benchmarks.accuracy.tables import markdown
from ownhand.datafiles.dataset import Dataset, Entry
from ownhand.evaluation.bench import Bench, Matcher, Step, Test
from ownhand.evaluation.matchers.network import NetworkMatcher
from ownhand.evaluation.matchers.plain import plain_matchers
from ownhand.inputs.kinds import default_target_fmr
from ownhand.matching.calibration import threshold_of
from ownhand.matching.settings import NetworkChoice

Change: TypeAlias = Callable[[Strokes], Strokes]


def as_on_a_phone(rng: np.random.Generator, hertz: int, sloppiness: float, strokes: Strokes) -> Strokes:
    """Tilt by up to 8 degrees, distort each movement, and sample unevenly in whole pixels, 300 across, with y down."""
    x, y, t = np.array([[point[name] for name in "xyt"] for stroke in strokes for point in stroke]).T
    steps = np.diff(x - 1j * y, prepend=x[0] - 1j * y[0]) * 300 / max(np.ptp(x), np.ptp(y))
    noise = gaussian_filter1d(rng.normal(size=(len(t), 2)) @ [1, 1j], 6)
    path = np.cumsum(steps * (1 + sloppiness * noise / noise.real.std())) * np.exp(1j * np.radians(rng.uniform(-8, 8)))
    drawn = []
    for rows in np.split(np.arange(len(t)), np.cumsum([len(stroke) for stroke in strokes])[:-1]):
        start, end = t[rows[0]], t[rows[-1]]
        times = start + np.cumsum(rng.uniform(0.7, 1.3, 2 * len(rows)) * 1000 / hertz)
        times = np.r_[start, times[times < end], end]
        positions = np.interp(times, np.maximum.accumulate(t[rows]), path[rows])
        points = np.column_stack([positions.real, positions.imag, rng.normal(times, 1)]).round().tolist()
        drawn.append([dict(zip("xyt", point, strict=True)) for point in points])
    return drawn


def row(label: str, dataset: Dataset, change: Change, matcher: Callable[[Bench], Matcher], enrol: int = 5) -> list[str]:
    def changed(entries: list[Entry]) -> list[Entry]:
        return [replace(entry, values={"signature": change(entry.sample["signature"]).copy}) for entry in entries]

    writers = sorted(dataset.people)[1::2]
    step = Step(
        {user: changed(dataset.people[user][:enrol]) for user in writers},
        {user: Test(changed(dataset.people[user][10:]), changed(dataset.attacks[user])) for user in writers},
    )
    bench = Bench(dataset.inputs)
    (results,) = bench.run([[step]], [tested := matcher(bench)])
    threshold, rates = threshold_of(default_target_fmr(bench.inputs)), [results.eer(), results.pooled_eer()]
    rates += [results.fmr(threshold), results.fnmr(threshold)] if isinstance(tested, NetworkMatcher) else []
    return [label, *(f"{100 * rate.value:.1f}" for rate in rates), *["–"] * (4 - len(rates))]


def table(data: Path) -> str:
    dataset = read(data / SIGNATURES)
    rng, untrained = np.random.default_rng(0), NetworkChoice(max_steps=1, learning_rate=1e-9)
    rows = [
        row("Plain time warping", dataset, without_pressure, lambda bench: plain_matchers(bench.inputs)[0]),
        row("The network before training", dataset, without_pressure, partial(NetworkMatcher, choice=untrained)),
        row("The service", dataset, without_pressure, NetworkMatcher),
        row("With pressure", dataset, list, NetworkMatcher),
        row("With ten references", dataset, without_pressure, NetworkMatcher, enrol=10),
        row("As on a phone, at 60 Hz", dataset, partial(as_on_a_phone, rng, 60, 0), NetworkMatcher),
        row("At 120 Hz, and sloppier", dataset, partial(as_on_a_phone, rng, 120, 0.12), NetworkMatcher),
    ]
    return markdown(["Case", "EER", "Pooled EER", "FMR", "FNMR"], rows)
