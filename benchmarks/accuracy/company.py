"""Who is accepted when the other ids of a collection are test users, duplicates, or from another source."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeAlias

import numpy as np

from benchmarks.accuracy.protocols import PROTOCOLS, bench_of
from benchmarks.accuracy.tables import figure
from ownhand.datafiles.dataset import Entry
from ownhand.inputs.base import Floats, Unusable
from ownhand.inputs.kinds import default_target_fmr
from ownhand.matching.calibration import threshold_of
from ownhand.matching.settings import choose_network
from ownhand.matching.training import train_template

People: TypeAlias = list[Floats]
"""Each id's observations, stacked."""

TRIED = "cmu-ten", "gait", "faces", "faces-dlib"
OWNERS, IDS = 12, 40
HEADINGS = ["Other ids", "Attempts by", *TRIED]


def testers(count: int, people: People, rng: np.random.Generator) -> People:
    return [rng.permutation(people[at % count])[: max(3, len(people[0]) // 2)] for at in range(IDS)]


def random_numbers(people: People, rng: np.random.Generator) -> People:
    return [rng.uniform(0, np.nanmax(people[0]), people[0].shape) + 0 * people[0] for _ in range(IDS)]


def simulated(people: People, rng: np.random.Generator) -> People:
    """Make each id of real values in random places, with a little noise."""
    values = np.nan_to_num(np.concatenate(people), nan=100)
    centres = rng.permuted(values[rng.integers(len(values), size=IDS)], axis=1)
    return [centre * rng.lognormal(0, 0.15, people[0].shape) + 0 * people[0] for centre in centres]


def reordered(people: People, rng: np.random.Generator) -> People:
    order = np.r_[0, 1 + rng.permutation(people[0].shape[1] - 1)]
    return [rows[:, order] for rows in people]


COMPANY: dict[str, Callable[[People, np.random.Generator], People]] = {
    "Nobody": lambda people, _: [],
    "Real people": lambda people, _: people,
    "One tester under 40 ids": lambda people, rng: testers(1, people, rng),
    "Four testers under 40 ids": lambda people, rng: testers(4, people, rng),
    "40 ids of random numbers": random_numbers,
    "40 simulated people": simulated,
    "Real people, columns in another order": reordered,
    "Five real people and 40 random ids": lambda people, rng: people[:5] + random_numbers(people, rng),
}


def rows(data: Path) -> Iterator[list[str]]:
    columns = [list(_column(name, data)) for name in TRIED]
    for label, cells in zip(COMPANY, zip(*columns, strict=True), strict=True):
        for who, rates in zip(("Strangers", "Owners"), zip(*cells, strict=True), strict=True):
            yield [label, who, *map(figure, rates)]


def _column(name: str, data: Path) -> Iterator[tuple[float, float]]:
    protocol = PROTOCOLS[name](data)
    bench, (step,) = bench_of(protocol.inputs), protocol.trials[0]
    ((key, spec),) = bench.inputs.items()
    threshold, network = threshold_of(default_target_fmr(bench.inputs)), choose_network(bench.inputs)

    def observed(entries: list[Entry]) -> Floats:
        return np.array([one for entry in entries if not isinstance(one := bench.extract(entry)[key], Unusable)])

    owners = list(step.tests)[:OWNERS]
    real = [observed(entries) for user, entries in step.enrol.items() if user not in owners]
    for make in COMPANY.values():
        others = [{key: spec.excerpt(list(rows.astype(np.float32)))} for rows in make(real, np.random.default_rng(0))]
        rates = []
        for owner in owners:
            template = train_template(bench.inputs, {key: list(observed(step.enrol[owner]))}, others, network)
            attempts = step.tests[owner].attacks, step.tests[owner].genuine
            scores = (template.score([{key: one} for one in observed(entries)]) for entries in attempts)
            rates.append([np.mean(found >= threshold) for found in scores])
        strangers, genuine = np.mean(rates, axis=0)
        yield strangers, genuine
