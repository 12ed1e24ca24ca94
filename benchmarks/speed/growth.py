"""The same calls on collections of different sizes. Each has a database and a server, so that they can take turns."""

import os
import re
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

from benchmarks.speed.common import median_ms, posting, print_table
from benchmarks.speed.filling import fill
from benchmarks.speed.load import CONNECTIONS, ROUNDS, Target, verify_load
from tests.support.server import Collection, Site, ok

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


def as_users_grow(folder: Path, inputs: dict, typists: list, sizes: list[int], seconds: int) -> None:
    with ExitStack() as stack:
        sites = [stack.enter_context(closing(Site(folder / f"{size}-users"))) for size in sizes]
        every = [Sized(site, *fill(site, inputs, typists, size)) for site, size in zip(sites, sizes, strict=True)]
        rows = []
        for state, prepare in (("read through", _read_through), ("dropped", _drop_from_cache)):
            rounds = [[_verifying(one, prepare, seconds) for one in every] for _ in range(ROUNDS)]
            rows += [[size, state, *row] for size, row in zip(sizes, np.median(rounds, axis=0).tolist(), strict=True)]
        print_table(["Users", "File", "Verifies a second", "Median verify, ms", "From disk, KB a verify"], rows)

        rounds = [[_enrolling(one.login, n, typists[n]) for one in every] for n in range(ENROLMENTS)]
        print_table(
            [
                "Users",
                "Enrolling, ms",
                "Page of users, ms",
                "Search by id, ms",
                "Erasing, ms",
                "Memory, MB",
                "File, MB",
            ],
            [
                [one.target.users, enrolling, *_administering(one.login), *_megabytes(one)]
                for one, enrolling in zip(every, np.median(rounds, axis=0).tolist(), strict=True)
            ],
        )
        ((template,),) = sites[0].sql("SELECT max(length(sealed)) FROM parts WHERE part = 'template'")
        print(f"\nA typing template, encrypted, is {template:,} bytes.")


def _verifying(one: Sized, prepare, seconds: int) -> list[float]:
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


def _enrolling(login: Collection, number: int, samples: list[dict]) -> float:
    return median_ms([posting(login.http, f"{login.path}/users/new{number}/samples", {"samples": samples})])


def _administering(login: Collection) -> list[float]:
    def ask(method: str, path: str) -> None:
        ok(login.http.request(method, login.path + path))

    return [
        *(median_ms([partial(ask, "GET", path)] * 9) for path in ("/users", "/users?prefix=u9&limit=10")),
        median_ms(partial(ask, "DELETE", f"/users/new{number}") for number in range(9)),
    ]


def _megabytes(one: Sized) -> tuple[float, float]:
    peak = re.search(r"VmHWM:\s+(\d+) kB", Path(f"/proc/{one.pid}/status").read_text())
    return int(peak[1]) * 1024 / 1e6, one.file.stat().st_size / 1e6
