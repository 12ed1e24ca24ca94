"""The usual design, an empty FastAPI route and ownhand, side by side."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from benchmarks.speed.common import median_ms, posting, print_table, target_of
from benchmarks.speed.load import CONNECTIONS, Target, get_load, in_turns, loads
from tests.support.postgres import free_port
from tests.support.server import Collection, Server, ok, wait_for


def against_the_usual(folder: Path, server: Server, login: Collection, typists: list, seconds: int) -> None:
    ours = target_of(server, login, typists)
    with _usual_design(folder) as http:
        for number, samples in enumerate(typists):
            ok(http.post(f"/users/u{number}/samples?train=false", json={"samples": samples}))
        their_enrol = median_ms(
            posting(http, f"/users/u{n}/samples", {"samples": one}) for n, one in enumerate(typists)
        )
        our_enrol = median_ms(_enrolments_anew(login, typists))
        theirs = Target(str(http.base_url), "", "none", len(typists), typists)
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
                "Verifies a second, one connection",
                lone_usual[0],
                lone_own[0],
                lone_own[0] / lone_usual[0],
                lone_empty[0],
            ],
            [
                "Median verify, one connection, ms",
                lone_usual[1],
                lone_own[1],
                lone_usual[1] / lone_own[1],
                lone_empty[1],
            ],
            [
                f"Enrolling {len(typists[0])} typings among {len(typists)} users, ms",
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
