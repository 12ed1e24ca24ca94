"""The fixed splits of public data on which accuracy is reported. docs/accuracy.md describes each."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from statistics import multimode

from ownhand.evaluation.bench import Step, Test, Trial
from ownhand.evaluation.dataset import Dataset, Definition, Entry, People
from ownhand.evaluation.options import PrintForm, ReadOptions
from ownhand.evaluation.readers import read_dataset
from ownhand.evaluation.split import rotations

DPI = {"fvc2002-db1": 500, "fvc2002-db2": 569, "fvc2004-db1": 500, "fvc2004-db2": 512, "uareu": 512}
CMU_DAY = 50

read = cache(read_dataset)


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


def gait(data: Path) -> Protocol:
    dataset = read(data / "vector/zju-gait.csv.gz")
    people = {
        user: [e for e in entries if e.session == "1"][:28] + [e for e in entries if e.session == "2"]
        for user, entries in dataset.people.items()
    }
    return Protocol(dataset.inputs, unseen_strangers(people, cut((0, 28), (28, None), (28, 56, 4))))


def one_face(data: Path) -> Protocol:
    protocol = of_file(FACES, cut((0, 1), (3, 10), (3, 6)))(data)
    return replace(protocol, inputs={name: spec | {"min_samples": 1} for name, spec in protocol.inputs.items()})


def _prints(data: Path, database: str, form: PrintForm = "images") -> Dataset:
    return read(data / "fingerprint" / database, ReadOptions(dpi=DPI[database], prints=form))


def fingers(form: PrintForm, data: Path) -> Protocol:
    datasets = [_prints(data, name, form) for name in DPI if form == "images" or name.startswith("fvc")]
    trials = [trial for one in datasets for trial in unseen_strangers(one.people, cut((0, 4), (4, 8), (0, 8)))]
    return Protocol(datasets[0].inputs, trials)


def fusion(data: Path, finger_is_stolen: bool = False) -> Protocol:
    """Pair each FVC2004 finger with a CMU typist."""
    typing = read(data / CMU)
    typists = (typing.people[user] for user in sorted(typing.people))
    trials: list[Trial] = []
    for database in "fvc2004-db1", "fvc2004-db2":
        prints = _prints(data, database)
        paired = {user: (prints.people[user], next(typists)) for user in sorted(prints.people)}
        trials += _fused_trials(paired, finger_is_stolen)
    return Protocol(typing.inputs | prints.inputs, trials)


def _fused_trials(paired: dict[str, tuple[list[Entry], list[Entry]]], finger_is_stolen: bool) -> Iterator[Trial]:
    def attempts(finger: str, typist: str, count: int) -> list[Entry]:
        prints, typings = paired[finger][0][4:8], paired[typist][1][200 : 200 + count]
        return [Entry(typist, e.place, {**prints[n % 4].values, **e.values}) for n, e in enumerate(typings)]

    def test(user: str, strangers: list[str]) -> Test:
        attacks = (attempts(user if finger_is_stolen else stranger, stranger, 8) for stranger in strangers)
        return Test(attempts(user, user, 20), [attack for some in attacks for attack in some])

    for enrolled, tested, strangers in rotations(sorted(paired)):
        enrol = {user: paired[user][0][:4] + paired[user][1][190:200] for user in enrolled}
        yield [Step(enrol, {user: test(user, strangers) for user in tested})]


CMU, FACES = "keystroke/cmu.csv", "vector/lfw-faces.csv.gz"
cmu_ten = of_file(CMU, cut((190, 200), (200, 250), (200, 250, 2)))
faces = of_file(FACES, cut((0, 3), (3, 10), (3, 6)))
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
    "own-password": own_password,
    "free-text": free_text,
    "gait": gait,
    "faces": faces,
    "faces-one": one_face,
    "faces-alone": partial(among, 1, faces),
    **{f"faces-among-{size}": partial(among, size, faces) for size in (2, 5, 10)},
    "finger-images": partial(fingers, "images"),
    "finger-records": partial(fingers, "records"),
    "fusion": fusion,
    "fusion-stolen-finger": partial(fusion, finger_is_stolen=True),
}

IN_SAMPLE = {"bksd", "iiitbh"}
"""The product's built-in numbers were fitted to these data sets."""
