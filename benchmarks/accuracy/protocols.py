"""The fixed splits of public data on which accuracy is reported. docs/design/accuracy.md describes each."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from statistics import multimode
from typing import Any, TypeAlias

from ownhand.datafiles.dataset import Dataset, Definition, Entry, People
from ownhand.datafiles.options import PrintForm, ReadOptions
from ownhand.datafiles.reading import read_dataset
from ownhand.evaluation.bench import Bench, Step, Test, Trial
from ownhand.evaluation.split import rotations

Strokes: TypeAlias = list[list[dict[str, Any]]]

DPI = {"fvc2002-db1": 500, "fvc2002-db2": 569, "fvc2004-db1": 500, "fvc2004-db2": 512, "uareu": 512}
CMU_DAY = 50

read = cache(read_dataset)
_benches: dict[str, Bench] = {}


def bench_of(inputs: Definition) -> Bench:
    """Share a bench among protocols with the same inputs, so that each sample is extracted once."""
    return _benches.setdefault(repr(inputs), Bench(inputs))


@dataclass(frozen=True)
class Protocol:
    inputs: Definition
    trials: list[Trial]


@dataclass(frozen=True)
class Cut:
    """Which of a person's samples enrol them, test them, and attack others when they are the stranger."""

    enrol: slice
    genuine: slice
    attack: slice


def cut(enrol: tuple[int, int], genuine: tuple[int, int | None], attack: tuple[int, ...]) -> Cut:
    return Cut(slice(*enrol), slice(*genuine), slice(*attack))


def unseen_strangers(people: People, *cuts: Cut, most_tested: int | None = None) -> list[Trial]:
    """Give a trial for each fold of strangers, with a step for each cut."""

    def step(part: Cut, enrolled: list[str], tested: list[str], strangers: list[str]) -> Step:
        attacks = [entry for stranger in strangers for entry in people[stranger][part.attack]]
        return Step(
            {user: people[user][part.enrol] for user in enrolled},
            {user: Test(people[user][part.genuine], attacks) for user in tested[:most_tested]},
        )

    return [[step(part, *roles) for part in cuts] for roles in rotations(sorted(people))]


def of_file(name: str, *cuts: Cut) -> Callable[[Path], Protocol]:
    return lambda data: Protocol(read(data / name).inputs, unseen_strangers(read(data / name).people, *cuts))


def among(size: int, full: Callable[[Path], Protocol], data: Path) -> Protocol:
    """Repeat each user's test in a collection that holds only them and the next few people."""
    protocol = full(data)
    trials: list[Trial] = []
    for (step,) in protocol.trials:
        users = list(step.enrol)
        for user, test in step.tests.items():
            company = (2 * users)[users.index(user) :][:size]
            trials.append([Step({member: step.enrol[member] for member in company}, {user: test})])
    return replace(protocol, trials=trials)


def own_password(data: Path) -> Protocol:
    """Only typings of the owner's usual length count: a wrong length would give an impostor away for nothing."""
    dataset = read(data / "keystroke/greyc-web.csv.gz")
    step = Step({}, {})
    for user, entries in dataset.people.items():
        length = min(multimode(map(_keys, entries)))
        own, attacks = ([e for e in group if _keys(e) == length] for group in (entries, dataset.attacks.get(user, [])))
        if len(own) >= 30 and len(attacks) >= 20:
            step.enrol[user], step.tests[user] = own[:10], Test(own[10:], attacks)
    return Protocol(dataset.inputs, [[step]])


def _keys(entry: Entry) -> int:
    return len(entry.sample["typing"])


def free_text(data: Path) -> Protocol:
    dataset = read(data / "keystroke/aalto.csv.gz", ReadOptions(session_column="sample", sample_column="sample"))
    people = {user: sorted(entries, key=lambda e: int(e.session)) for user, entries in dataset.people.items()}
    return Protocol(dataset.inputs, unseen_strangers(people, cut((0, 10), (10, 15), (10, 11)), most_tested=150)[:1])


def essays(data: Path) -> Protocol:
    """Cut each piece of writing into ten samples of 50 keys."""
    dataset = read(data / "keystroke/essays.csv.gz", ReadOptions(sample_column="session", text="free"))
    people = {
        user: [_part(entry, start) for entry in entries for start in range(0, 500, 50)]
        for user, entries in dataset.people.items()
    }
    return Protocol(dataset.inputs, unseen_strangers(people, cut((0, 20), (20, 60), (20, 60, 4))))


def _part(entry: Entry, start: int) -> Entry:
    return replace(entry, values={"typing": lambda: entry.sample["typing"][start : start + 50]})


def two_ways(data: Path) -> Protocol:
    """Everyone types ten times with one hand and ten with both. Five of each enrol."""
    dataset = read(data / NISLAB, ReadOptions(where=("phrase=1",), sample_column="sample"))
    people = {user: entries[5:15] + entries[:5] + entries[15:] for user, entries in dataset.people.items()}
    inputs = {"typing": {"kind": "keystroke", "phrase": "leonardo dicaprio"}}
    return Protocol(inputs, unseen_strangers(people, cut((0, 10), (10, 20), (13, 17))))


def two_fields(data: Path, *, autofilled: bool) -> Protocol:
    """Two phrases, typed with both hands, stand for a name and a password. The browser may fill the name in later."""
    names, passwords = (
        read(data / NISLAB, ReadOptions(where=(f"phrase={phrase}", "hands=2"), sample_column="sample")).people
        for phrase in (1, 2)
    )

    def login(user: str, at: int) -> Entry:
        name = list if autofilled and at >= 5 else names[user][at].values["typing"]
        return replace(passwords[user][at], values={"name": name, **passwords[user][at].values})

    people = {
        user: [login(user, at) for at in range(min(len(names[user]), len(own)))] for user, own in passwords.items()
    }
    inputs: Definition = {"name": {"kind": "keystroke", "optional": True}, "typing": {"kind": "keystroke"}}
    return Protocol(inputs, unseen_strangers(people, cut((0, 5), (5, 10), (5, 10))))


def signatures(data: Path, *, forged: bool) -> Protocol:
    """Strangers sign their own names, or else each account is attacked by its skilled forgers."""
    dataset = read(data / SIGNATURES)
    people = {user: list(map(_unpressed, entries)) for user, entries in dataset.people.items()}
    trials = unseen_strangers(people, cut((0, 5), (10, 20), (10, 15)))
    for (step,) in trials if forged else []:
        for user, test in step.tests.items():
            step.tests[user] = Test(test.genuine, list(map(_unpressed, dataset.attacks[user])))
    return Protocol(dataset.inputs, trials)


def without_pressure(strokes: Strokes) -> Strokes:
    return [[{name: point[name] for name in "xyt"} for point in stroke] for stroke in strokes]


def _unpressed(entry: Entry) -> Entry:
    return replace(entry, values={"signature": lambda: without_pressure(entry.sample["signature"])})


def phone(data: Path, *, as_pin: bool) -> Protocol:
    """A shared number with all that a phone reports, or its first six taps as a PIN, with offsets only."""
    dataset = read(data / "keystroke/phone-pad.csv.gz", ReadOptions(sample_column="sample", text="shared"))
    people = {user: list(map(_pin, entries)) if as_pin else entries for user, entries in dataset.people.items()}
    inputs: Definition = {"typing": {"kind": "keystroke"}} if as_pin else dataset.inputs
    return Protocol(inputs, unseen_strangers(people, cut((0, 10), (10, 20), (10, 20))))


def _pin(entry: Entry) -> Entry:
    taps = [{name: tap[name] for name in ("down", "up", "x", "y")} for tap in entry.sample["typing"][:6]]
    return replace(entry, values={"typing": lambda: taps})


def gait_people(data: Path) -> People:
    """Give 28 samples of each person's first session, and then their second."""
    return {
        user: [e for e in entries if e.session == "1"][:28] + [e for e in entries if e.session == "2"]
        for user, entries in read(data / GAIT).people.items()
    }


def gait(data: Path) -> Protocol:
    trials = unseen_strangers(gait_people(data), cut((0, 28), (28, None), (28, 56, 4)))
    return Protocol(read(data / GAIT).inputs, trials)


def one_face(data: Path) -> Protocol:
    protocol = of_file(FACES, cut((0, 1), (3, 10), (3, 6)))(data)
    return replace(protocol, inputs={name: spec | {"min_samples": 1} for name, spec in protocol.inputs.items()})


def prints(data: Path, database: str, form: PrintForm = "images") -> Dataset:
    return read(data / "fingerprint" / database, ReadOptions(dpi=DPI[database], prints=form))


def fingers(form: PrintForm, data: Path) -> Protocol:
    datasets = [prints(data, name, form) for name in DPI if form == "images" or name.startswith("fvc")]
    trials = [trial for one in datasets for trial in unseen_strangers(one.people, cut((0, 4), (4, 8), (0, 8)))]
    return Protocol(datasets[0].inputs, trials)


CMU, FACES, GAIT = "keystroke/cmu.csv", "vector/lfw-faces.csv.gz", "vector/zju-gait.csv.gz"
NISLAB, SIGNATURES = "keystroke/nislab.csv.gz", "signature/svc2004.csv.gz"
cmu_ten = of_file(CMU, cut((190, 200), (200, 250), (200, 250, 2)))
EMBEDDINGS = cut((0, 3), (3, 10), (3, 6))
faces = of_file(FACES, EMBEDDINGS)
_MORNINGS = [(start, start + 10) for start in range(0, 8 * CMU_DAY, CMU_DAY)]

PROTOCOLS: dict[str, Callable[[Path], Protocol]] = {
    "cmu-classic": of_file(CMU, cut((0, 200), (200, 400), (0, 5))),
    "cmu-practised": of_file(CMU, cut((0, 200), (200, 400), (200, 400, 8))),
    "cmu-ten": cmu_ten,
    "cmu-five": of_file(CMU, cut((195, 200), (200, 250), (200, 250, 2))),
    "cmu-first-ten": of_file(CMU, cut((0, 10), (50, 100), (50, 100, 2))),
    "cmu-weeks": of_file(CMU, *(cut(yesterday, today, today) for yesterday, today in pairwise(_MORNINGS))),
    "cmu-alone": partial(among, 1, cmu_ten),
    **{f"cmu-among-{size}": partial(among, size, cmu_ten) for size in (2, 5, 10)},
    "bksd": of_file("keystroke/bksd-phrase.csv", cut((100, 110), (150, 250), (150, 250, 4))),
    "iiitbh": of_file("keystroke/iiitbh.csv", cut((65, 75), (75, 150), (75, 150))),
    "two-ways": two_ways,
    "own-password": own_password,
    "two-fields": partial(two_fields, autofilled=False),
    "two-fields-autofilled": partial(two_fields, autofilled=True),
    "phone-pad": partial(phone, as_pin=False),
    "phone-pin": partial(phone, as_pin=True),
    "free-text": free_text,
    "essays": essays,
    "signature": partial(signatures, forged=False),
    "signature-forged": partial(signatures, forged=True),
    "gait": gait,
    "mouse": of_file("vector/mouse.csv.gz", cut((0, 100), (100, 250), (100, 250, 5))),
    "faces": faces,
    "faces-one": one_face,
    "faces-alone": partial(among, 1, faces),
    "faces-among-10": partial(among, 10, faces),
    "faces-dlib": of_file("vector/lfw-dlib.csv.gz", EMBEDDINGS),
    "voices": of_file("vector/an4-voices.csv.gz", EMBEDDINGS),
    "finger-images": partial(fingers, "images"),
    "finger-records": partial(fingers, "records"),
}
