"""The usual design, an empty FastAPI route and ownhand, side by side: `python -m benchmarks.speed DATA_FOLDER`."""

import argparse
import itertools
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path

import httpx
import numpy as np

from benchmarks.speed.common import JSON, median_ms, populate, posting, print_table, read_typists, target_of
from benchmarks.speed.filling import multiply
from benchmarks.speed.load import Run, Target, get_load, verify_load
from tests.support.postgres import free_port
from tests.support.server import Collection, Server, Site, ok, wait_for

USERS, TYPINGS = 34, 200
ROUNDS = 3  # the contenders take turns, and each figure is the median of its rounds
CONNECTIONS = 32


@contextmanager
def usual_design(folder: Path) -> Iterator[httpx.Client]:
    port = free_port()
    command = [sys.executable, "-m", "uvicorn", "benchmarks.speed.usual:app", "--port", str(port), "--no-access-log"]
    settings = {"USUAL_DATABASE": str(folder / "usual.db"), "OPENBLAS_NUM_THREADS": "1", "PYTHONWARNINGS": "ignore"}
    http = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False)

    def answers() -> bool:
        with suppress(httpx.TransportError):
            return http.get("/empty").is_success
        return False

    with subprocess.Popen([*command, "--log-level", "warning"], env=os.environ | settings) as process:
        try:
            wait_for(answers)
            yield http
        finally:
            process.terminate()


def in_turns(*measures: Callable[[], Run]) -> list[Run]:
    rounds = np.array([[measure() for measure in measures] for _ in range(ROUNDS)])
    return [Run(*figures) for figures in np.median(rounds, axis=0).tolist()]


def loads(seconds: int, connections: int, *targets: Target) -> list[Callable[[], Run]]:
    return [lambda target=target: verify_load(target, connections, seconds) for target in targets]


def against_the_usual(folder: Path, server: Server, login: Collection, typists: list, seconds: int) -> None:
    ours = target_of(server, login, typists)
    with usual_design(folder) as http:
        for number, samples in enumerate(typists):
            ok(http.post(f"/users/u{number}/samples?train=false", json={"samples": samples}))
        their_enrol = median_ms(
            posting(http, f"/users/u{n}/samples", {"samples": one}) for n, one in enumerate(typists)
        )
        our_enrol = median_ms(_enrolments_anew(login, typists))
        theirs = Target(str(http.base_url), "", "none", USERS, typists)
        usual, own, empty = in_turns(
            *loads(seconds, CONNECTIONS, theirs, ours), lambda: get_load(f"{theirs.url}/empty", CONNECTIONS, seconds)
        )
        lone_usual, lone_own, lone_empty = in_turns(
            *loads(seconds, 1, theirs, ours), lambda: get_load(f"{theirs.url}/empty", 1, seconds)
        )
    print_table(
        ["", "Usual design", "ownhand", "Times better", "Empty route"],
        [
            [f"Verifies a second, {CONNECTIONS} connections", usual[0], own[0], own[0] / usual[0], empty[0]],
            [
                "Median verify, one connection, ms",
                lone_usual[1],
                lone_own[1],
                lone_usual[1] / lone_own[1],
                lone_empty[1],
            ],
            [
                f"Enrolling {TYPINGS} typings among {USERS} users, ms",
                their_enrol,
                our_enrol,
                their_enrol / our_enrol,
                "",
            ],
        ],
    )
    decisions = ok(login.get("/stats"))["decisions"]
    print(f"\nownhand accepted {decisions['accept'] / sum(decisions.values()):.1%} of these typings.")


def _enrolments_anew(login: Collection, typists: list) -> Iterator[Callable[[], object]]:
    for number, samples in enumerate(typists):
        ok(login.post(f"/users/u{number}/reset"))
        yield posting(login.http, f"{login.path}/users/u{number}/samples", {"samples": samples})


def while_training(server: Server, login: Collection, inputs: dict, typists: list, seconds: int) -> None:
    """One client enrols new users without a pause, and keeps the retraining queue full."""
    target, busy = target_of(server, login, typists), populate(server, "busy", inputs, typists)
    bodies, numbers = [json.dumps({"samples": samples}) for samples in typists], itertools.count()

    def beside_training(connections: int) -> Run:
        done = threading.Event()

        def train() -> None:
            for turn in range(100_000):
                if done.is_set():
                    return
                ok(busy.post(f"/users/new{next(numbers)}/samples", content=bodies[turn % USERS], headers=JSON))
                if turn % 5 == 0:
                    ok(busy.post("/retrain"))

        with ThreadPoolExecutor(1) as pool:
            training = pool.submit(train)
            try:
                run = verify_load(target, connections, seconds)
            finally:
                done.set()
            training.result()
        busy.settle()
        return run

    rows = []
    for connections in (1, CONNECTIONS):
        idle, beside = in_turns(*loads(seconds, connections, target), lambda c=connections: beside_training(c))
        rows.append(
            [f"Verify p99 in ms, connections: {connections}", idle.p99_ms, beside.p99_ms, beside.p99_ms / idle.p99_ms]
        )
    print_table(["", "Idle", "Enrolling and retraining", "Ratio"], rows)


def as_users_grow(folder: Path, inputs: dict, people: list, sizes: list[int], seconds: int) -> None:
    """Each size has a database and a server of its own, so that they can take turns."""
    typists = [samples[TYPINGS - 20 : TYPINGS] for samples in people]
    sites = [Site(folder / f"{size}-users") for size in sizes]
    try:
        logins = [populate(site.serve(), "login", inputs, typists) for site in sites]
        for site, login, size in zip(sites, logins, sizes, strict=True):
            multiply(site, login.name, len(typists), size)
        os.sync()
        targets = [target_of(site.servers[0], login, typists) for site, login in zip(sites, logins, strict=True)]
        many, lone = (in_turns(*loads(seconds, connections, *targets)) for connections in (CONNECTIONS, 1))
        enrolments = [
            [median_ms([posting(one.http, f"{one.path}/users/new{n}/samples", {"samples": samples})]) for one in logins]
            for n, samples in enumerate(typists[:15])
        ]
        print_table(
            ["Users", "Verifies a second", "Median verify, ms", "Enrolling 20, ms", "Peak memory, MB", "Database, MB"],
            [
                [
                    size,
                    many[n].per_second,
                    lone[n].median_ms,
                    float(np.median(enrolments, axis=0)[n]),
                    *_sizes(sites[n]),
                ]
                for n, size in enumerate(sizes)
            ],
        )
        pages = {"A page of users, ms": "/users", "A search by id, ms": "/users?prefix=u9", "Statistics, ms": "/stats"}
        print_table(
            ["Users", *pages, "Erasing a user, ms"],
            [
                [
                    size,
                    *(median_ms([partial(_ask, login, "GET", path)] * 9) for path in pages.values()),
                    median_ms(partial(_ask, login, "DELETE", f"/users/new{n}") for n in range(9)),
                ]
                for size, login in zip(sizes, logins, strict=True)
            ],
        )
        ((template,),) = sites[0].sql("SELECT max(length(sealed)) FROM parts WHERE part = 'template'")
        print(f"\nA typing template, encrypted, is {template:,} bytes.")
    finally:
        for site in sites:
            site.close()


def _ask(collection: Collection, method: str, path: str) -> None:
    ok(collection.http.request(method, collection.path + path))


def _sizes(site: Site) -> tuple[float, float]:
    peak = re.search(r"VmHWM:\s+(\d+) kB", Path(f"/proc/{site.servers[0].process.pid}/status").read_text())
    return int(peak[1]) * 1024 / 1e6, (site.data_dir / "ownhand.db").stat().st_size / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds keystroke/cmu.csv")
    parser.add_argument("--seconds", type=int, default=5, help="of each round of load")
    parser.add_argument("--users", type=int, nargs="+", default=[100, 100_000], help="collection sizes to compare")
    parser.add_argument("--only", choices=["usual", "training", "growth"])
    options = parser.parse_args()
    inputs, people = read_typists(options.data)
    typists = [samples[:TYPINGS] for samples in people[:USERS]]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if options.only != "growth":
            with closing(Site(folder / "ownhand")) as site:
                server = site.serve()
                login = populate(server, "login", inputs, typists)
                if options.only != "training":
                    against_the_usual(folder, server, login, typists, options.seconds)
                if options.only != "usual":
                    while_training(server, login, inputs, typists, options.seconds)
        if options.only in (None, "growth"):
            as_users_grow(folder, inputs, people, options.users, options.seconds)


main()
