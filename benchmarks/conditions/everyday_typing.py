"""Measure what untidy typing costs owners and gives strangers, and how often real typing is taken for a fake."""

import string
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeAlias

import numpy as np

from benchmarks import typing_alterations as alter
from benchmarks.accuracy.tables import markdown
from benchmarks.typing_alterations import Alteration, Events
from ownhand.datafiles.options import ReadOptions
from ownhand.datafiles.reading import read_dataset
from ownhand.evaluation.metrics import eer
from ownhand.inputs.base import Input, Observation, Unusable
from ownhand.inputs.free_text import FreeTextInput
from ownhand.inputs.keystroke import KeystrokeInput
from ownhand.matching.replay import RECENT_ACCEPTED, RECENT_OTHERS
from ownhand.matching.settings import choose_network
from ownhand.matching.template import Template
from ownhand.matching.training import train_template

People: TypeAlias = list[list[Events]]
Extracted: TypeAlias = list[Observation | Unusable]

THRESHOLD = 2
UNSCORED = -1
FILES = {
    "CMU": "cmu.csv",
    "IIITBh": "iiitbh.csv",
    "BKSD": "bksd-phrase.csv",
    "GREYC": "greyc-web.csv.gz",
    "Aalto": "aalto.csv.gz",
}
CYRILLIC = "абцдефгхийклмнопярстужвьыз"


def unaltered(events: Events, rng: np.random.Generator) -> Events:
    return events


def both(first: Alteration, second: Alteration) -> Alteration:
    return lambda events, rng: second(first(events, rng), rng)


MISSING: dict[str, Alteration] = {
    "Nothing": unaltered,
    "One release": alter.releases_lost(1),
    "Four releases": alter.releases_lost(4),
    "The slowest gap": alter.slowest_gaps_hidden(1),
    "The four slowest gaps": alter.slowest_gaps_hidden(4),
    "Three of each": both(alter.releases_lost(3), alter.slowest_gaps_hidden(3)),
    "A typo's gap": alter.typo,
}
COPIES: dict[str, Alteration] = {
    "Copy caught": alter.jittered,
    "Less a release": both(alter.jittered, alter.releases_lost(1)),
    "One key moved": both(alter.jittered, alter.keys_moved(1)),
    "Two moved": both(alter.jittered, alter.keys_moved(2)),
}


@dataclass
class Trial:
    """Every third person is a stranger, who is never enrolled. Up to 150 of the rest are tested."""

    kind: Input
    people: People
    enrolment: slice
    logins: slice
    attacks: slice
    population: int | None = None

    def __post_init__(self) -> None:
        self.strangers = self.people[::3]
        enrolled = [person for at, person in enumerate(self.people) if at % 3]
        self.owners = enrolled[:150]
        known = [usable(extracted(self.kind, person[self.enrolment])) for person in enrolled]
        inputs, rng = {"typing": self.kind}, np.random.default_rng(0)
        self.templates = []
        for at, own in enumerate(known[: len(self.owners)]):
            others = [other for other in rng.permutation(len(known)) if other != at][: self.population]
            excerpts = [{"typing": self.kind.excerpt(known[other])} for other in others]
            self.templates.append(train_template(inputs, {"typing": own}, excerpts, choose_network(inputs)))

    def genuine(self, alteration: Alteration = unaltered) -> np.ndarray:
        """Give the scores of the owners' logins, a row an owner."""
        rng = np.random.default_rng(1)
        logins = [[alteration(events, rng) for events in person[self.logins]] for person in self.owners]
        return np.array([scores(t, extracted(self.kind, own)) for t, own in zip(self.templates, logins, strict=True)])

    def attacked(self, alteration: Alteration = unaltered) -> np.ndarray:
        rng = np.random.default_rng(2)
        attacks = extracted(self.kind, [alteration(e, rng) for person in self.strangers for e in person[self.attacks]])
        return np.array([scores(template, attacks) for template in self.templates])


def extracted(kind: Input, typings: Iterable[Events]) -> Extracted:
    return [kind.extract(events) for events in typings]


def usable(results: Extracted) -> list[Observation]:
    return [result for result in results if not isinstance(result, Unusable)]


def scores(template: Template, results: Extracted) -> np.ndarray:
    """A sample that can't be judged counts as rejected."""
    return template.score([result if isinstance(result, Unusable) else {"typing": result} for result in results])


def accepted(found: np.ndarray) -> float:
    return 100 * float((found >= THRESHOLD).mean())


@cache
def read(folder: Path, name: str) -> People:
    people = read_dataset(folder / "keystroke" / FILES[name], ReadOptions(text="free" if name == "Aalto" else None))
    return [[next(iter(e.sample.values())) for e in entries] for _, entries in sorted(people.people.items())]


def each(people: People, alteration: Alteration) -> People:
    rng = np.random.default_rng(3)
    return [[alteration(events, rng) for events in person] for person in people]


def table(title: str, columns: Iterable[str], rows: Mapping[str, Iterable[float]], digits: int = 1) -> str:
    return markdown([title, *columns], [[name, *(f"{one:.{digits}f}" for one in row)] for name, row in rows.items()])


@cache
def everyday_trials(folder: Path) -> dict[str, Trial]:
    cmu, aalto = read(folder, "CMU"), read(folder, "Aalto")
    keys = [*".tié5Roanl", "Enter"]  # The accent gives the dead key something to type.
    typists = each(cmu, lambda events, _: [e | {"key": key} for e, key in zip(events, keys, strict=True)])
    writers = each(aalto, lambda events, _: alter.respelt(events, "e", "é"))
    next_day = slice(190, 200), slice(200, 250), slice(200, 250, 2)
    return {
        "Shared phrase": Trial(KeystrokeInput(phrase=".tié5Roanl\n"), typists, *next_day),
        "Own password": Trial(KeystrokeInput(), typists, *next_day),
        "Free text": Trial(FreeTextInput(), writers, slice(10), slice(10, 15), slice(10, 11)),
    }


def untidy(folder: Path) -> str:
    trials = everyday_trials(folder)
    clean = {name: accepted(trial.genuine()) for name, trial in trials.items()}
    rows = {"Clean accept rate": list(clean.values())}
    for label, alteration in alter.EVERYDAY.items():
        rows[label] = [100 * accepted(trial.genuine(alteration)) / clean[name] for name, trial in trials.items()]
    return table("Owners accepted, as a share of clean", trials, rows, digits=0)


def missing(folder: Path) -> str:
    trials = everyday_trials(folder)
    rows = {label: [accepted(trial.attacked(lose)) for trial in trials.values()] for label, lose in MISSING.items()}
    return table("Strangers accepted, with this missing", trials, rows, digits=2)


def free_text(folder: Path) -> str:
    aalto = read(folder, "Aalto")

    def trial(people: People = aalto, population: int | None = None, texts: int = 10) -> Trial:
        return Trial(FreeTextInput(), people, slice(texts), slice(10, 15), slice(10, 11), population)

    def rates(trial: Trial, alteration: Alteration = unaltered) -> list[float]:
        genuine, attacks = trial.genuine(alteration), trial.attacked(alteration)
        return [100 * float(np.mean(list(map(eer, genuine, attacks)))), accepted(attacks), 100 - accepted(genuine)]

    full = trial()
    latin, cyrillic = string.ascii_letters, CYRILLIC + CYRILLIC.upper()
    rows = {
        "One sentence": rates(full),
        "Its first 24 keys": rates(full, lambda events, _: events[:24]),
        "Its first 12 keys": rates(full, lambda events, _: events[:12]),
        "Five sentences enrolled": rates(trial(texts=5)),
        "Letters renamed to Cyrillic": rates(trial(each(aalto, lambda e, _: alter.respelt(e, latin, cyrillic)))),
    }
    rows |= {f"{count} other people": rates(trial(population=count)) for count in (50, 10, 2, 0)}
    return table("Free text", ["EER", "FMR", "FNMR"], rows)


def alarms(kind: Input, people: People) -> Iterator[float]:
    """Give the rates of false `automated` and false `replay`, then of each sort of copy caught."""
    rng = np.random.default_rng(4)
    automated, replays = [], []
    caught: dict[str, list[bool]] = {label: [] for label in COPIES}
    for person in people:
        traces: list[np.ndarray] = []
        for events in {repr(events): events for events in person}.values():
            observation = kind.extract(events)
            automated.append(isinstance(observation, Unusable) and observation.reason == "automated")
            if isinstance(observation, Unusable):
                continue
            traces.append(kind.trace(observation))
            earlier = np.array(traces[-1 - kind.window - RECENT_ACCEPTED - RECENT_OTHERS :])
            if len(earlier) > 1:
                replays.append(kind.is_copy(earlier[-1], earlier[:-1]))
            for label, copy in COPIES.items() if len(traces) % 10 == 0 else ():
                caught[label] += [
                    kind.is_copy(kind.trace(c), earlier) for c in usable([kind.extract(copy(events, rng))])
                ]
    return (100 * float(np.mean(flags)) for flags in (automated, replays, *caught.values()))


def fakes(folder: Path) -> str:
    data = {name: read(folder, name) for name in FILES}

    def keyless(count: int | None) -> Alteration:
        return lambda events, _: [{end: e[end] for end in ("down", "up") if end in e} for e in events[:count]]

    sets = {name: each(people, keyless(None)) for name, people in data.items() if name != "Aalto"} | {
        "CMU, 16.7 ms clock": each(data["CMU"], both(keyless(None), alter.coarse_clock)),
        "CMU's first 6 keys, 16.7 ms clock": each(data["CMU"], both(keyless(6), alter.coarse_clock)),
        "CMU's first 4 keys": each(data["CMU"], keyless(4)),
    }
    rows = {name: alarms(KeystrokeInput(), people) for name, people in sets.items()}
    rows["Aalto"] = alarms(FreeTextInput(), data["Aalto"])
    return table("Data", ["False `automated`", "False `replay`", *COPIES], rows, digits=2)
