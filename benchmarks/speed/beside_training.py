"""The slowest verifies, with and without training going on."""

import itertools
import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from benchmarks.speed.common import JSON, Setup, Tables, populate, regulars, table, target_of
from benchmarks.speed.load import CONNECTIONS, ROUNDS, verify_load
from tests.support.server import Server, ok


def measure(setup: Setup) -> Tables:
    headings = ["Connections", "Idle p99, ms", "Busy p99, ms", "Ratio", "Enrolled a second", "Retrained a second"]
    with setup.site() as site:
        yield "training", table(headings, _rows(site.serve(), *regulars(setup.data), setup.seconds))


def _rows(server: Server, inputs: dict, typists: list, seconds: int) -> list[list]:
    """One client enrols new users without a pause, and keeps the retraining queue full."""
    login, busy = (populate(server, name, inputs, typists) for name in ("login", "busy"))
    target = target_of(server, login, typists)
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
            before, training = trainings(server), pool.submit(train)
            try:
                run = verify_load(target, connections, seconds)
                rates = (trainings(server) - before) / seconds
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
    return rows


def trainings(server: Server) -> np.ndarray:
    """Count the templates trained so far: for enrolments, and for any other cause."""
    counts = dict(
        re.findall(r'ownhand_training_seconds_count\{trigger="(\w+)"\} (\S+)', server.http.get("/metrics").text)
    )
    return np.array([float(counts.pop("enrol", 0)), sum(map(float, counts.values()))])
