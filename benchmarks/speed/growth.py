"""The same calls on collections of different sizes. Each has a database and a server, so that they can take turns."""

import os
import re
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
import psycopg

from benchmarks.speed.beside_training import trainings
from benchmarks.speed.common import Setup, Tables, median_ms, occasionals, posting, read_typists, table
from benchmarks.speed.filling import fill
from benchmarks.speed.load import CONNECTIONS, Target, in_turns, verify_load
from tests.support.postgres import Postgres
from tests.support.server import Collection, Site, ok, wait_for

ENROLMENTS = 15


class Sized(NamedTuple):
    site: Site
    login: Collection
    target: Target

    @property
    def file(self) -> Path:
        return self.site.data_dir / "ownhand.db"

    @property
    def pid(self) -> int:
        return self.site.servers[0].process.pid


def on_sqlite(setup: Setup) -> Tables:
    with ExitStack() as stack:
        every = _filled(stack, setup, None)
        rows = []
        for state, prepare in (("read through", _read_through), ("dropped", _drop_from_cache)):
            rounds = in_turns([partial(_verifying_a_file, one, prepare, setup.seconds) for one in every])
            rows += [[size, state, *figures] for size, *figures in _compared(every, rounds)]
        yield "growth", table(["Users", "File", *_VERIFYING, "From disk, KB a verify"], rows)

        enrolling = np.median([[_enrolling(one, number) for one in every] for number in range(ENROLMENTS)], axis=0)
        headings = ["Users", "Enrolling, ms", "Page of users, ms", "Search by id, ms", "Erasing, ms", "Memory, MB"]
        rows = [
            [one.target.users, ms, *_administering(one.login), _peak_megabytes(one), _kilobytes_a_user(one)]
            for one, ms in zip(every, enrolling.tolist(), strict=True)
        ]
        yield "growth-calls", table([*headings, "File, KB a user"], rows)

        headings = ["Users", "All queued after, s", "Retrained a second", "Median first verify, ms"]
        yield "upgrade", table(headings, [_upgrading(one, setup.seconds) for one in every])


def on_postgresql(setup: Setup) -> Tables:
    with ExitStack() as stack:
        stack.callback((postgres := Postgres()).remove)
        every = _filled(stack, setup, postgres)
        for one in every:
            with psycopg.connect(one.site.database_url, autocommit=True) as connection:
                connection.execute("VACUUM ANALYZE")  # or autovacuum would work through the copies during the rounds
        every[0].site.sql("CHECKPOINT")
        rounds = in_turns([partial(_verifying, one, setup.seconds) for one in every])
        yield "growth-postgresql", table(["Users", *_VERIFYING], _compared(every, rounds))


def _filled(stack: ExitStack, setup: Setup, postgres: Postgres | None) -> list[Sized]:
    inputs, people = read_typists(setup.data)
    sites = [stack.enter_context(setup.site(postgres)) for _ in setup.users]
    return [
        Sized(site, *fill(site, inputs, occasionals(people), size))
        for site, size in zip(sites, setup.users, strict=True)
    ]


_VERIFYING = ["Verifies a second", "Times slower", "Median verify, ms"]


def _compared(every: list[Sized], rounds: np.ndarray) -> list[list]:
    medians = np.median(rounds, axis=0).tolist()
    return [
        [one.target.users, rate, medians[0][0] / rate, *rest] for one, (rate, *rest) in zip(every, medians, strict=True)
    ]


def _verifying(one: Sized, seconds: int) -> list[float]:
    return [verify_load(one.target, CONNECTIONS, seconds).per_second, verify_load(one.target, 1, seconds).median_ms]


def _verifying_a_file(one: Sized, prepare, seconds: int) -> list[float]:
    os.sync()
    prepare(one.file)
    before = psutil.Process(one.pid).io_counters().read_bytes
    per_second = verify_load(one.target, CONNECTIONS, seconds).per_second
    from_disk = psutil.Process(one.pid).io_counters().read_bytes - before
    return [per_second, verify_load(one.target, 1, seconds).median_ms, from_disk / (per_second * seconds) / 1000]


def _read_through(path: Path) -> None:
    with path.open("rb", buffering=0) as file:
        while file.read(2**20):
            pass


def _drop_from_cache(path: Path) -> None:
    with path.open("rb") as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def _enrolling(one: Sized, number: int) -> float:
    path, samples = f"{one.login.path}/users/new{number}/samples", one.target.typists[number]
    return median_ms([posting(one.login.http, path, {"samples": samples})])


def _administering(login: Collection) -> list[float]:
    def ask(method: str, path: str) -> None:
        ok(login.http.request(method, login.path + path))

    return [
        *(median_ms([partial(ask, "GET", path)] * 9) for path in ("/users", "/users?prefix=u9&limit=10")),
        median_ms(partial(ask, "DELETE", f"/users/new{number}") for number in range(9)),
    ]


def _peak_megabytes(one: Sized) -> float:
    return int(re.search(r"VmHWM:\s+(\d+) kB", Path(f"/proc/{one.pid}/status").read_text())[1]) * 1024 / 1e6


def _kilobytes_a_user(one: Sized) -> float:
    """It includes the attempts of the rounds above, which weigh heavily among few users."""
    return one.file.stat().st_size / one.target.users / 1000


def _upgrading(one: Sized, seconds: int) -> list:
    """Mark every template as outdated, as a new release does, and start the service again."""
    one.site.servers[0].stop()
    one.site.sql("UPDATE profiles SET built_for = NULL")
    one.site.sql("UPDATE collections SET queued_for = NULL")
    started, server = time.perf_counter(), one.site.serve()
    wait_for(lambda: one.site.sql("SELECT queued_for FROM collections")[0][0], seconds=3600)
    queued = time.perf_counter() - started
    login = one.login.through(server.http)
    users = range(one.target.users - 9, one.target.users)
    bodies = [{"sample": one.target.typists[user % len(one.target.typists)][0]} for user in users]
    first = median_ms(map(partial(posting, login.http), [f"{login.path}/users/u{n}/verify" for n in users], bodies))
    before, started = trainings(server)[1], time.perf_counter()
    time.sleep(min(seconds, one.target.users / 100))  # while the queue lasts
    rate = (trainings(server)[1] - before) / (time.perf_counter() - started)
    server.stop()
    return [one.target.users, queued, rate, first]
