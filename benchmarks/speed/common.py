"""What the speed benchmarks share: real typists, a service with users in it, a stopwatch and tables."""

import json
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple, TypeAlias

from benchmarks.accuracy.tables import markdown
from benchmarks.speed.load import Target
from ownhand.datafiles.options import ReadOptions
from ownhand.datafiles.reading import read_dataset
from tests.support.postgres import Postgres
from tests.support.server import Collection, Server, Site, ok

JSON = {"Content-Type": "application/json"}

Tables: TypeAlias = Iterator[tuple[str, str]]
"""Each table's name in the manual, and its text."""


class Setup(NamedTuple):
    data: Path
    folder: Path
    """For databases and other files. It is deleted afterwards."""
    seconds: int
    users: list[int]
    write: bool

    def site(self, postgres: Postgres | None = None) -> closing[Site]:
        return closing(Site(tempfile.mkdtemp(dir=self.folder), postgres.new_database() if postgres else None))


def read_people(path: Path, most: int | None = None, **options) -> tuple[dict, list[list[dict]]]:
    """Give a file's `inputs`, and each person's samples."""
    dataset = read_dataset(path, ReadOptions(**options))
    return dataset.inputs, [[entry.sample for entry in entries] for entries in list(dataset.people.values())[:most]]


def read_typists(data: Path) -> tuple[dict, list[list[dict]]]:
    """Give the CMU typings with their keys, as a browser would send them."""
    inputs, people = read_people(data / "keystroke/cmu.csv")
    keys = [key.replace("\n", "Enter") for key in inputs["typing"]["phrase"]]
    for sample in (sample for samples in people for sample in samples):
        sample["typing"] = [{"key": key, **event} for key, event in zip(keys, sample["typing"], strict=True)]
    return inputs, people


def regulars(data: Path) -> tuple[dict, list[list[dict]]]:
    """Give the first 200 typings of 34 typists."""
    inputs, people = read_typists(data)
    return inputs, [samples[:200] for samples in people[:34]]


def occasionals(people: list[list[dict]]) -> list[list[dict]]:
    """Give 20 typings of each typist."""
    return [samples[180:200] for samples in people]


def populate(server: Server, name: str, inputs: dict, people: Sequence[list[dict]]) -> Collection:
    """Enrol users `u0` and up, and leave no training pending."""
    collection = server.collection(inputs, name=name)
    for number, samples in enumerate(people):
        collection.enrol(f"u{number}", samples)
    ok(collection.post("/retrain"))
    collection.settle(seconds=3600)
    return collection


def target_of(server: Server, collection: Collection, typists: list[list[dict]]) -> Target:
    """Aim at all its users with a stored key of the `verify` scope, as a login would."""
    key = ok(server.http.post("/v1/keys", json={"scopes": ["verify"], "collections": [collection.name]}))["key"]
    return Target(server.url, collection.path, key, ok(collection.get())["users"], typists)


def median_ms(calls: Iterable[Callable[[], object]]) -> float:
    times = []
    for call in calls:
        started = time.perf_counter()
        call()
        times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times)


def seconds_of(site: Site, *arguments: object, **settings: str) -> float:
    """Time a command, with its start-up."""
    started = time.perf_counter()
    done = site.run(*arguments, **settings)
    if done.returncode:
        raise SystemExit(done.stderr)
    return time.perf_counter() - started


def posting(http, path: str, body: dict) -> Callable[[], object]:
    """Give a call whose body is already encoded, so that a stopwatch sees the service's time alone."""
    content = json.dumps(body).encode()
    return lambda: ok(http.post(path, content=content, headers=JSON))


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return markdown(list(headings), [list(map(_cell, row)) for row in rows])


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"
    return f"{value:,}" if isinstance(value, int) else str(value)
