"""Each request of a check on the hosted page."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.speed.common import Setup, Tables, occasionals, read_typists, table
from benchmarks.speed.filling import fill
from tests.support.hosted import PUBLIC_URL, RETURN_URL, Visitor
from tests.support.server import Collection, Server, ok

SIZES = (100, 10_000)  # users
STEPS = ["Create the check", "Load and open the page", "Give consent", "Send the typing", "Read the verdict"]
CHECKS = 30


def measure(setup: Setup) -> Tables:
    inputs, people = read_typists(setup.data)
    columns = []
    for size in SIZES:
        with setup.site() as site:
            site.settings["OWNHAND_PUBLIC_URL"] = PUBLIC_URL
            login, _ = fill(site, inputs, occasionals(people), size)
            times = [_one_check(site.servers[0], login, f"u{n}", people[n][200]) for n in range(CHECKS)]
            columns.append(np.median(times, axis=0).tolist())
    yield "hosted", table(["Step", *(f"{size:,} users, ms" for size in SIZES)], zip(STEPS, *columns, strict=True))


def _one_check(server: Server, login: Collection, user: str, sample: dict) -> list[float]:
    times = []

    def timed(step: Callable):
        started = time.perf_counter()
        result = step()
        times.append(1000 * (time.perf_counter() - started))
        return result

    check = ok(timed(partial(login.post, f"/users/{user}/checks", {"return_url": RETURN_URL})))
    visitor = timed(partial(Visitor, server, check["url"]))
    timed(partial(visitor.do, "consent"))
    timed(partial(visitor.do, "sample", sample=sample))
    ok(timed(partial(login.get, f"/users/{user}/checks/{check['id']}", code=visitor.returned["code"])))
    return times
