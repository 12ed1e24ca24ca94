"""The slowest verifies, with and without training going on."""

import itertools
import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from benchmarks.speed.common import JSON, populate, print_table, target_of
from benchmarks.speed.load import CONNECTIONS, ROUNDS, verify_load
from tests.support.server import Collection, Server, ok


def while_training(server: Server, login: Collection, inputs: dict, typists: list, seconds: int) -> None:
    """One client enrols new users without a pause, and keeps the retraining queue full."""
    target, busy = target_of(server, login, typists), populate(server, "busy", inputs, typists)
    bodies, numbers = [json.dumps({"samples": samples}) for samples in typists], itertools.count()

    def beside_training(connections: int) -> list[float]:
        done = threading.Event()

        def train() -> None:
            while not done.is_set():
                number = next(numbers)
                ok(busy.post(f"/users/new{number}/samples", content=bodies[number % len(bodies)], headers=JSON))
                if number % 5 == 0:
                    ok(busy.post("/retrain"))

        with ThreadPoolExecutor(1) as pool:
            before, training = _trainings(server), pool.submit(train)
            try:
                run = verify_load(target, connections, seconds)
                rates = (_trainings(server) - before) / seconds
            finally:
                done.set()
            training.result()
        busy.settle()
        return [run.p99_ms, *rates]

    rows = []
    for connections in (1, CONNECTIONS):
        rounds = [
            [verify_load(target, connections, seconds).p99_ms, *beside_training(connections)] for _ in range(ROUNDS)
        ]
        idle, beside, *rates = np.median(rounds, axis=0).tolist()
        rows.append([connections, idle, beside, beside / idle, *rates])
    print_table(
        ["Connections", "Idle p99, ms", "Busy p99, ms", "Ratio", "Enrolled a second", "Retrained a second"], rows
    )


def _trainings(server: Server) -> np.ndarray:
    """Count the templates trained so far: for enrolments, and for any other cause."""
    counts = dict(
        re.findall(r'ownhand_training_seconds_count\{trigger="(\w+)"\} (\S+)', server.http.get("/metrics").text)
    )
    return np.array([float(counts.pop("enrol")), sum(map(float, counts.values()))])
