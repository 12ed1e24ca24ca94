"""The usual design, an empty FastAPI route and ownhand, side by side."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import httpx
import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure

from benchmarks.accuracy.tables import DOCS
from benchmarks.speed.common import Setup, Tables, median_ms, populate, posting, regulars, table, target_of
from benchmarks.speed.load import CONNECTIONS, Target, get_load, in_turns, verify_load
from ownhand.evaluation.report.plots import OURS, PLAIN, STYLE
from tests.support.postgres import free_port
from tests.support.server import Collection, ok, wait_for


def measure(setup: Setup) -> Tables:
    inputs, typists = regulars(setup.data)
    with setup.site() as site, _usual_design(setup.folder) as http:
        login = populate(server := site.serve(), "login", inputs, typists)
        for number, samples in enumerate(typists):
            ok(http.post(f"/users/u{number}/samples?train=false", json={"samples": samples}))
        theirs = (posting(http, f"/users/u{n}/samples", {"samples": one}) for n, one in enumerate(typists))
        pairs = zip(theirs, _enrolments_anew(login, typists), strict=True)
        enrolling = np.median([[median_ms([call]) for call in pair] for pair in pairs], axis=0).tolist()
        login.settle()
        targets = Target(str(http.base_url), "", "none", len(typists), typists), target_of(server, login, typists)
        busy, lone = (_rounds(targets, connections, setup.seconds) for connections in (CONNECTIONS, 1))
        decisions = ok(login.get("/stats"))["decisions"]

    rates, waits = np.median(busy[:, :, 0], axis=0).tolist(), np.median(lone[:, :, 1], axis=0).tolist()
    rows = [
        [f"Verifies a second, {CONNECTIONS} connections", *rates, rates[1] / rates[0]],
        ["Median verify, one connection, ms", *waits, waits[0] / waits[1]],
        [f"Enrolling {len(typists[0])} typings, ms", *enrolling, "", enrolling[0] / enrolling[1]],
    ]
    share, accepted = rates[1] / rates[2], decisions["accept"] / sum(decisions.values())
    summary = f"ownhand reached {share:.0%} of the empty route's rate, and accepted {accepted:.0%} of the typings."
    yield "usual", table(["", "Usual design", "ownhand", "Empty route", "Times as fast"], rows) + f"\n\n{summary}"
    lowest = [
        [f"Verifying, at {CONNECTIONS} connections", min(busy[:, 1, 0] / busy[:, 0, 0])],
        ["One verify by itself", min(lone[:, 0, 1] / lone[:, 1, 1])],
        [f"Enrolling {len(typists[0])} typings", rows[2][-1]],
    ]
    yield "speed", table(["Task", "Times as fast as the usual design, in the worst round"], lowest)
    if setup.write:
        _plot(rates)


def _rounds(targets: tuple[Target, Target], connections: int, seconds: int) -> np.ndarray:
    verifying = [partial(verify_load, target, connections, seconds) for target in targets]
    return in_turns([*verifying, partial(get_load, f"{targets[0].url}/empty", connections, seconds)])


def _plot(rates: list[float]) -> None:
    with mpl.rc_context(STYLE):
        axes = Figure((6.4, 1.9), dpi=130, layout="constrained").subplots()
        bars = axes.barh(
            ["The usual design", "ownhand", "An empty FastAPI route"], rates, 0.6, color=[PLAIN, OURS, PLAIN]
        )
        axes.bar_label(bars, fmt="{:,.0f}", padding=4)
        axes.set(xlabel=f"Requests a second, at {CONNECTIONS} connections", xlim=(0, 1.12 * max(rates)))
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.invert_yaxis()
        axes.grid(False, axis="y")
        axes.figure.savefig(DOCS / "images/speed.png", metadata={"Software": None})


def _enrolments_anew(login: Collection, typists: list) -> Iterator[Callable[[], object]]:
    for number, samples in enumerate(typists):
        ok(login.post(f"/users/u{number}/reset"))
        yield posting(login.http, f"{login.path}/users/u{number}/samples", {"samples": samples})


@contextmanager
def _usual_design(folder: Path) -> Iterator[httpx.Client]:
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
