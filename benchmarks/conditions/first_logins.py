"""A user's first 40 logins, with their own password (greyc-web) and with a shared phrase (CMU).

The first five enrol. After that, a login that isn't accepted passes another factor and is learned.
"""

from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks.accuracy.logins import LOGINS, LearningCollection
from benchmarks.accuracy.protocols import CMU, CMU_DAY, bench_of, own_password, read
from benchmarks.accuracy.tables import markdown
from ownhand.datafiles.dataset import Definition, People
from ownhand.evaluation.split import rotations

EDGES = 5, 10, 20, 30, 40
"""Logins so far, at the end of enrolment and of each stage."""


def own_passwords(data: Path) -> tuple[Definition, People, People]:
    """Give the inputs, each account's logins in order, and the typings of those who were told its password."""
    protocol = own_password(data)
    ((step,),) = protocol.trials
    logins = {user: [*step.enrol[user], *test.genuine] for user, test in step.tests.items()}
    logins = {user: entries for user, entries in logins.items() if len(entries) >= EDGES[-1]}
    return protocol.inputs, logins, {user: list(step.tests[user].attacks) for user in logins}


def shared_phrase(data: Path) -> tuple[Definition, People, People]:
    """The logins are each day's first typings. A third of the people are strangers, who are never enrolled."""
    dataset = read(data / CMU)
    logins = {
        user: [entry for at, entry in enumerate(entries) if at % CMU_DAY < LOGINS]
        for user, entries in dataset.people.items()
    }
    enrolled, _, strangers = next(iter(rotations(sorted(logins))))
    attacks = [entry for stranger in strangers for entry in logins[stranger][::LOGINS]]
    return dataset.inputs, {user: logins[user] for user in enrolled}, dict.fromkeys(enrolled, attacks)


def measure(inputs: Definition, logins: People, attacks: People) -> tuple[list[float], list[float]]:
    """Give for each stage the share of logins that needed a code, and of strangers accepted at its end."""
    collection = LearningCollection(bench_of(inputs), {user: own[: EDGES[0]] for user, own in logins.items()})
    challenged, matched = [], []
    for start, end in pairwise(EDGES):
        codes, false_matches = 0, []
        for user, own in logins.items():
            for login in own[start:end]:
                if not collection.accepted(user, [login]):
                    codes += 1
                    collection.learn(user, [login])
            false_matches.append(collection.accepted(user, attacks[user]))
        challenged.append(codes / len(logins) / (end - start))
        matched.append(float(np.mean(false_matches)))
    return challenged, matched


def table(data: Path) -> str:
    stages = [f"{start + 1} to {end}" for start, end in pairwise(EDGES)]
    rows = []
    for name, mode in {"Own password": own_passwords, "Shared phrase": shared_phrase}.items():
        for stage, *shares in zip(stages, *measure(*mode(data)), strict=True):
            rows.append([f"{name}, logins {stage}", *(f"{100 * share:.1f}" for share in shares)])
    return markdown(["Logins", "Owners asked for a code", "Strangers accepted"], rows)
