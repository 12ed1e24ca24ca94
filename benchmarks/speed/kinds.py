"""Each kind of input over HTTP, with the usual number of samples and with ten times that."""

import operator
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.speed.common import Setup, Tables, median_ms, populate, posting, read_people, read_typists, table
from tests.support.server import Server, ok

HEADINGS = [
    *("Input", "Enrol, ms", "Enrol ten times as many, ms", "Verify, ms", "Verify those, ms", "`watch`, ms"),
    *("`watch` 20 at once, ms a sample", "`score` 100 at once, ms a sample"),
]


def measure(setup: Setup) -> Tables:
    with setup.site() as site:
        yield "kinds", table(HEADINGS, _rows(site.serve(), setup.data))


def _kinds(data: Path) -> Iterator[tuple[str, dict, list[list[dict]], int]]:
    """Give each kind's name, inputs, people and usual number of enrolment samples."""
    inputs, typists = read_typists(data)
    yield "Shared phrase", inputs, typists, 10
    yield "Own password", {"typing": {"kind": "keystroke"}}, read_people(data / "keystroke/cmu.csv")[1], 10
    second = [[{"second": one["typing"]} for one in samples[200:]] for samples in typists]
    both = [list(map(operator.or_, *pair)) for pair in zip(typists, second, strict=True)]
    yield "Phrase and an optional one", inputs | {"second": inputs["typing"] | {"optional": True}}, both, 10
    yield "Phrase with touch", *read_people(data / "keystroke/phone-pad.csv.gz"), 10
    yield "Signature", *read_people(data / "signature/svc2004.csv.gz"), 5
    yield "Free text", *read_people(data / "keystroke/aalto.csv.gz", 100), 10
    yield "Vector of 59", *read_people(data / "vector/zju-gait.csv.gz", 100), 5
    yield "Vector of 512", *read_people(data / "vector/lfw-faces.csv.gz", 100), 3
    rng = np.random.default_rng(0)
    wide = [
        [{"x": row} for row in (rng.normal(size=4096) + rng.normal(0, 0.5, (33, 4096))).round(5).tolist()]
        for _ in range(20)
    ]
    yield "Vector of 4,096 (simulated)", {"x": {"kind": "vector", "size": 4096}}, wide, 3
    for name, prints in (("Fingerprint record", "records"), ("Fingerprint image", "images")):
        yield name, *read_people(data / "fingerprint/fvc2002-db1", prints=prints), 4
    finger, fingers = read_people(data / "fingerprint/fvc2002-db1", prints="records")
    fused = [list(map(operator.or_, *pair)) for pair in zip(fingers, typists, strict=False)]
    yield "Record and typing fused", finger | inputs, fused, 5


def _rows(server: Server, data: Path) -> Iterator[list]:
    for number, (name, inputs, people, usual) in enumerate(_kinds(data)):
        collection = populate(server, f"kind{number}", inputs, [samples[:usual] for samples in people[5:]])
        ok(collection.put(lockout=None))

        def timed(call: str, user: str, bodies: list[dict], collection=collection) -> float:
            paths = (f"{collection.path}/users/{user}{n % 5}/{call}" for n in range(len(bodies)))
            return median_ms(map(partial(posting, collection.http), paths, bodies))

        newcomers = people[:5]
        enrol = timed("samples", "usual", [{"samples": samples[:usual]} for samples in newcomers])
        tenfold = [{"samples": samples[: 10 * usual]} for samples in newcomers if len(samples) >= 10 * usual]
        probes = [{"sample": samples[index]} for index in range(usual, usual + 3) for samples in newcomers]
        later = [{"sample": samples[-index]} for index in range(1, 4) for samples in newcomers]
        watched = [
            {"session": f"s{index}", "samples": [samples[-index]]} for index in range(1, 4) for samples in newcomers
        ]
        watched_at_once = [{"session": "many", "samples": (samples[usual:] * 20)[:20]} for samples in newcomers]
        batches = [{"samples": (samples * 100)[:100]} for samples in newcomers]
        yield [
            f"{name}, {usual} samples",
            enrol,
            timed("samples", "tenfold", tenfold) if tenfold else "",
            timed("verify", "usual", probes),
            timed("verify", "tenfold", later) if tenfold else "",
            timed("watch", "usual", watched),
            timed("watch", "usual", watched_at_once) / 20,
            timed("score", "usual", batches[: 1 if "Finger" in name else 5]) / 100,
        ]
        ok(collection.delete(force="true"))
