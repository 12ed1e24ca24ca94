"""Load from wrk, on loopback."""

import json
import random
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

_HERE = Path(__file__).parent
ROUNDS = 5  # the contenders take turns, and each figure is the median of its rounds
CONNECTIONS = 32
NOISE = 0.7  # of a typist's own spread: a typical login, so that nearly all are accepted and nobody is locked out


class Run(NamedTuple):
    per_second: float
    median_ms: float
    p99_ms: float


class Target(NamedTuple):
    """Users `u0` and up under `path`, of whom number N types as `typists[N % len(typists)]`."""

    url: str
    path: str
    key: str
    users: int
    typists: list[list[dict]]


def in_turns(measures: Sequence[Callable[[], Sequence[float]]]) -> np.ndarray:
    """Give the figures by round, then by contender."""
    return np.array([[measure() for measure in measures] for _ in range(ROUNDS)])


def verify_load(target: Target, connections: int, seconds: int) -> Run:
    keys = [event["key"] for event in target.typists[0][0]["typing"]]
    rhythms = [_rhythm(samples) for samples in target.typists]
    plan = {
        "path": target.path,
        "users": target.users,
        "keys": keys,
        "rhythms": rhythms,
        "seed": random.getrandbits(30),
    }
    headers = ["-H", f"Authorization: Bearer {target.key}", "-H", "Content-Type: application/json"]
    return _wrk(target.url, connections, seconds, headers, (_HERE / "typings.lua").read_text(), plan)


def get_load(url: str, connections: int, seconds: int) -> Run:
    return _wrk(url, connections, seconds, [], "", {})


def _wrk(url: str, connections: int, seconds: int, options: list[str], script: str, plan: dict) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        (script_file := Path(folder, "script.lua")).write_text(script + (_HERE / "report.lua").read_text())
        (plan_file := Path(folder, "plan.lua")).write_text(f"return {_lua(plan)}")
        command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "--timeout", "30s", "-s", script_file, *options]
        printed = subprocess.run([*command, url, "--", plan_file], capture_output=True, text=True, check=True).stdout
    figures = json.loads(printed.splitlines()[-1])
    if figures.pop("failed"):
        raise SystemExit(f"Requests failed under load:\n{printed}")
    return Run(**figures)


def _rhythm(samples: list[dict]) -> dict:
    downs, ups = (
        np.array([[event[edge] for event in one["typing"]] for one in samples[-50:]]) for edge in ("down", "up")
    )
    rhythm = {}
    for name, timings in (("holds", ups - downs), ("gaps", np.diff(downs))):
        low, middle, high = np.percentile(np.log(np.maximum(timings, 1)), [16, 50, 84], axis=0)
        rhythm[name] = np.column_stack([middle, NOISE * (high - low) / 2]).tolist()
    return rhythm


def _lua(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{name}={_lua(item)}" for name, item in value.items()) + "}"
    if isinstance(value, list):
        return "{" + ",".join(map(_lua, value)) + "}"
    return json.dumps(value)
