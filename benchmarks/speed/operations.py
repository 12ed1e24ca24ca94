"""Administration and maintenance, on both databases, at one size and at ten times that."""

import os
import time
from functools import partial

from benchmarks.speed.common import Setup, Tables, median_ms, occasionals, posting, read_typists, seconds_of, table
from benchmarks.speed.filling import fill
from benchmarks.speed.load import CONNECTIONS, verify_load
from ownhand.client import Client
from tests.support.postgres import Postgres
from tests.support.server import ADMIN_KEY, ok

SIZES = (1000, 10_000)  # users
SECONDS = 4


def measure(setup: Setup) -> Tables:
    inputs, people = read_typists(setup.data)
    postgres = Postgres()
    try:
        columns = {
            f"{database}, {size:,} users": _operations(setup, server, inputs, people, size)
            for database, server in (("SQLite", None), ("PostgreSQL", postgres))
            for size in SIZES
        }
    finally:
        postgres.remove()
    names = next(iter(columns.values()))
    yield "operations", table(["", *columns], ([name, *(one[name] for one in columns.values())] for name in names))


def _operations(setup: Setup, postgres: Postgres | None, inputs: dict, people: list, size: int) -> dict[str, float]:
    typists = occasionals(people)
    with setup.site(postgres) as site, setup.site(postgres) as spare:
        login, target = fill(site, inputs, typists, size)
        (server,) = site.servers
        os.sync()
        found = {"Verifies a second, one worker": verify_load(target, CONNECTIONS, SECONDS).per_second}
        found["Median verify, one connection, ms"] = verify_load(target, 1, SECONDS).median_ms
        with Client(server.url, ADMIN_KEY) as client:
            calls = (partial(client.verify, "login", "u0", one) for one in people[0][200:220])
            found["Verify through the Python client, ms"] = median_ms(calls)
        for name, path in (
            ("A page of 100 users", "/users"),
            ("A page of 100 attempts", "/attempts"),
            ("Statistics", "/stats"),
        ):
            found[f"{name}, ms"] = median_ms([lambda path=path: ok(login.get(path))] * 9)
        found["Enrolling 20 typings, ms"] = median_ms(
            posting(login.http, f"{login.path}/users/new{n}/samples", {"samples": one})
            for n, one in enumerate(typists[:9])
        )
        found["Export of a user, ms"] = median_ms([lambda: ok(login.get("/users/u1/export"))] * 9)

        backup = site.folder / "backup"
        found["`backup`, s"] = seconds_of(site, "backup", backup)
        keys = site.settings.get("OWNHAND_MASTER_KEYS") or (site.data_dir / "master.key").read_text().strip()
        found["`restore`, s"] = seconds_of(spare, "restore", backup, OWNHAND_MASTER_KEYS=keys)
        newer = f"{spare.run('keys', 'master').stdout.strip()},{keys}"
        found["`rotate`, s"] = seconds_of(spare, "rotate", OWNHAND_MASTER_KEYS=newer)

        server.stop()
        pair = site.serve("--workers", "2")
        time.sleep(3)  # for the second worker
        found["Verifies a second, two workers"] = verify_load(
            target._replace(url=pair.url), CONNECTIONS, SECONDS
        ).per_second
        pair.stop()
        found["Start-up, s"] = median_ms([site.serve]) / 1000
        login = login.through(site.servers[-1].http)
        found["Erasing a user, ms"] = median_ms(
            lambda n=n: ok(login.delete(f"/users/u{size - n}")) for n in range(1, 10)
        )
        ok(login.put(network={"seed": 1}))
        found["`retrain` answers, ms"] = median_ms([lambda: ok(login.post("/retrain"))])
        time.sleep(2)  # for the trainers to start
        pending = ok(login.get())["templates_pending"]
        time.sleep(SECONDS)
        found["Templates retrained a second"] = (pending - ok(login.get())["templates_pending"]) / SECONDS
        found["Erasing the collection, s"] = median_ms([lambda: ok(login.delete(force="true"))]) / 1000
        return found
