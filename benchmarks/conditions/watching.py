"""How well a watched session shows a change of person."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import accumulate
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.accuracy.protocols import PROTOCOLS, Protocol, among, bench_of
from benchmarks.accuracy.tables import markdown
from benchmarks.typing_alterations import zoned
from ownhand.datafiles.dataset import Entry
from ownhand.evaluation.bench import Account, Step, Test
from ownhand.evaluation.matchers.network import NetworkMatcher
from ownhand.inputs.free_text.keyboard import zone_of
from ownhand.matching.template import Template
from ownhand.matching.watching import Tally, add, evidence_of

SESSION, BEFORE_TAKEOVER = 10, 5
HEADINGS = ["Input", "Honest sessions flagged", "Takeovers caught", "Median samples", "EER of one sample"]


class Remembering(NetworkMatcher):
    """Keeps each template, since evidence depends on it."""

    templates: dict[str, Template | None]

    def _train(self, account: Account) -> Template | None:
        self.templates[account.user] = super()._train(account)
        return self.templates[account.user]


def samples_until_flagged(template: Template, scores: NDArray[np.float64]) -> float:
    """Samples that couldn't be judged pass without effect."""
    judged = np.flatnonzero(scores >= 0)
    tallies = list(accumulate(evidence_of(template, template.branches, scores[judged]), add, initial=Tally()))[1:]
    return next((at + 1 for at, tally in zip(judged, tallies, strict=True) if tally.state == "stranger"), np.inf)


def row(label: str, protocol: Protocol) -> list[str]:
    """Each run of ten of the owner's samples is an honest session, and each run of five leads up to a takeover."""
    bench = bench_of(protocol.inputs)
    matcher = Remembering(bench)
    matcher.templates = {}
    (results,) = bench.run(protocol.trials, [matcher])
    flagged, delays = [], []
    for number, user in enumerate(results.users):
        if (template := matcher.templates[user.user]) is None:
            continue
        sessions = user.genuine[: len(user.genuine) // SESSION * SESSION].reshape(-1, SESSION)
        flagged += [np.isfinite(samples_until_flagged(template, session)) for session in sessions]
        strangers = sorted(set(user.attackers))
        for turn, lead in enumerate(sessions.reshape(-1, BEFORE_TAKEOVER)):
            attack = user.attacks[np.array(user.attackers) == strangers[(number + turn) % len(strangers)]]
            delays.append(samples_until_flagged(template, np.r_[lead, attack[:SESSION]]) - BEFORE_TAKEOVER)
    after = np.array([delay for delay in delays if delay > 0])
    median = f"{np.median(after):.0f}" if np.isfinite(np.median(after)) else "–"
    rates = (f"{100 * rate:.1f}" for rate in (np.mean(flagged), np.isfinite(after).mean()))
    return [label, *rates, median, f"{100 * results.eer().value:.1f}"]


def in_sessions(name: str, data: Path) -> Protocol:
    """Let each stranger attack with ten samples in a row: the first of those that test them as an owner."""
    protocol = PROTOCOLS[name](data)
    later = {user: test.genuine for (step,) in protocol.trials for user, test in step.tests.items()}

    def in_a_row(test: Test) -> Test:
        strangers = dict.fromkeys(entry.user for entry in test.attacks)
        return Test(test.genuine, [entry for stranger in strangers for entry in later[stranger][:SESSION]])

    trials = [[Step(step.enrol, {u: in_a_row(test) for u, test in step.tests.items()})] for (step,) in protocol.trials]
    return replace(protocol, trials=[*trials])


def with_zones(protocol: Protocol) -> Protocol:
    """Enrol with keys, and watch with zones."""
    made: dict[Entry, Entry] = {}

    def changed(entries: list[Entry]) -> list[Entry]:
        return [made.setdefault(e, replace(e, values={"typing": partial(zoned, e.sample["typing"])})) for e in entries]

    trials = [
        [Step(step.enrol, {u: Test(changed(test.genuine), changed(test.attacks)) for u, test in step.tests.items()})]
        for (step,) in protocol.trials
    ]
    return replace(protocol, trials=[*trials])


def words_recovered(protocol: Protocol) -> float:
    """Guess each word from its zones as the commonest such word that other people wrote."""

    def words(people: list[list[Entry]]) -> Iterator[str]:
        for entries in people:
            keys = (event["key"] for entry in entries for event in entry.sample["typing"])
            text = "".join(key if len(key) == 1 else "" if key == "Shift" else "#" for key in keys)
            yield from filter(str.isalpha, text.split())

    (step,) = protocol.trials[0]
    dictionary = defaultdict[tuple[int, ...], Counter[str]](Counter)
    for word in words([entries for user, entries in step.enrol.items() if user not in step.tests]):
        dictionary[tuple(map(zone_of, word))][word] += 1
    guesses = {zones: counts.most_common(1)[0][0] for zones, counts in dictionary.items()}
    typed = words([test.genuine for test in step.tests.values()])
    return float(np.mean([guesses.get(tuple(map(zone_of, word))) == word for word in typed]))


def table(data: Path) -> str:
    essays = in_sessions("essays", data)
    protocols = {
        "Free text, keys": essays,
        "Free text, zones": with_zones(essays),
        "Free text, 8 other people": among(9, lambda _: essays, data),
        "Free text, no other people": among(1, lambda _: essays, data),
        "Mouse": in_sessions("mouse", data),
        "Gait, weeks after enrolment": in_sessions("gait", data),
    }
    return markdown(HEADINGS, [row(label, protocol) for label, protocol in protocols.items()])


def zones(data: Path) -> str:
    recovered = words_recovered(PROTOCOLS["essays"](data))
    return markdown(["Text", "Words recovered from their zones"], [["Essays", f"{100 * recovered:.0f}"]])
