"""The slowest verifies, with and without training going on."""

import itertools
import json
import threading
from concurrent.futures import ThreadPoolExecutor

from benchmarks.speed.common import JSON, populate, print_table, target_of
from benchmarks.speed.load import CONNECTIONS, Run, in_turns, loads, verify_load
from tests.support.server import Collection, Server, ok


def while_training(server: Server, login: Collection, inputs: dict, typists: list, seconds: int) -> None:
    """One client enrols new users without a pause, and keeps the retraining queue full."""
    target, busy = target_of(server, login, typists), populate(server, "busy", inputs, typists)
    bodies, numbers = [json.dumps({"samples": samples}) for samples in typists], itertools.count()

    def beside_training(connections: int) -> Run:
        done = threading.Event()

        def train() -> None:
            for turn in itertools.count():
                if done.is_set():
                    return
                ok(busy.post(f"/users/new{next(numbers)}/samples", content=bodies[turn % len(bodies)], headers=JSON))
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
