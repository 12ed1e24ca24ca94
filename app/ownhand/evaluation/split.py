"""An honest split of anybody's data: strangers are never enrolled, and tests come after enrolment."""

import marshal
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice, zip_longest
from statistics import median_low
from typing import TypeVar

import numpy as np
from natsort import natsorted

from ownhand.datafiles.dataset import DataError, Dataset, Entry
from ownhand.evaluation.bench import Step, Test, Trial

T = TypeVar("T")

FOLDS = 3
_SORTABLE = re.compile(r"([^\W\d]*[ _-]?\d+(\.\d+)?|\d{4}[-/]\d\d[-/]\d\d([T ].*)?)")


@dataclass(frozen=True, slots=True)
class Budget:
    """The most that a run uses of a large file. More narrows the intervals, and takes longer."""

    people: int
    tested: int
    genuine: int
    """Attempts for each tested user, as is `attacks`."""
    attacks: int


LIGHT = Budget(people=600, tested=180, genuine=100, attacks=1000)
HEAVY = Budget(people=120, tested=60, genuine=10, attacks=120)
"""For inputs that take milliseconds a sample."""


def rotations(users: Sequence[T]) -> Iterator[tuple[list[T], list[T], list[T]]]:
    """Divide people into folds, and give (enrolled, tested, strangers) with each fold in turn as the strangers."""
    count = min(FOLDS, len(users))
    for fold in range(count):
        enrolled = [user for at, user in enumerate(users) if at % count != fold]
        yield enrolled, list(users[(fold + 1) % count :: count]), list(users[fold::count])


class Splitter:
    """Chooses the people once, so that trials with other numbers of enrolment samples can be compared."""

    def __init__(self, dataset: Dataset, budget: Budget, seed: int) -> None:
        self._attacks = dataset.attacks
        self._budget = budget
        self._digest = cache(lambda entry: hash(marshal.dumps(entry.sample, 2)))
        users = sorted(dataset.people)
        users = [users[at] for at in np.random.default_rng(seed).permutation(len(users))]
        # People who can only be strangers go last, so that a large file's budget is spent on those who can be tested.
        users.sort(key=lambda user: len(dataset.people[user]) < 2 or bool(self._attacks and user not in self._attacks))
        sessions = {entry.session for user in users[: budget.people] for entry in dataset.people[user]} - {""}
        self.sessions_are_sorted = all(map(_SORTABLE.fullmatch, sessions))
        self.people = {user: self._in_time_order(dataset.people[user]) for user in users[: budget.people]}
        if len(users) < 2 and not self._attacks:
            raise DataError("There is only one user, and evaluation needs somebody to play the stranger.")

    def usual_count(self) -> int:
        """Count the samples of the median person, among those who have more than one."""
        return median_low([len(entries) for entries in self.people.values() if len(entries) > 1] or [1])

    def most_to_enrol(self) -> int:
        """Count the samples that can be enrolled while most users keep some, and nine in ten a later session."""
        most = 3 * self.usual_count() // 4
        earlier = [sum(e.sitting != entries[-1].sitting for e in entries) for entries in self.people.values()]
        return min(most, int(np.quantile([count for count in earlier if count] or [most], 0.1, method="lower")))

    def fair_enrolment(self, least: int, most: int) -> int:
        """Choose how many samples to enrol: half the usual number, if that leaves enough to test."""
        usual = self.usual_count()
        return max(min(usual // 2, self.most_to_enrol(), most), min(least, usual - 1), 1)

    def trials(self, enrol: int, only: Sequence[str] | None = None) -> list[Trial]:
        """Enrol each user's first samples. Test users who have later ones, or `only` those."""
        later = {user: self._later(entries, enrol) for user, entries in self.people.items()}
        testable = [
            user for user in only or self.people if later[user] and (user in self._attacks or not self._attacks)
        ]
        chosen = set(testable[: self._budget.tested])

        def trial(enrolled: Sequence[str], attacks: dict[str, list[Entry]]) -> Trial:
            tests = {user: Test(later[user], attacks[user]) for user in attacks if user in chosen}
            return [Step({user: self.people[user][:enrol] for user in enrolled}, tests)]

        if self._attacks:
            trials = [trial(list(self.people), {u: self._attacks[u][: self._budget.attacks] for u in sorted(chosen)})]
        else:
            trials = []
            for enrolled, tested, strangers in rotations(list(self.people)):
                in_turn = chain(*zip_longest(*(later[user] or self.people[user] for user in strangers)))
                attacks = list(islice(filter(None, in_turn), self._budget.attacks))
                trials.append(trial(enrolled, dict.fromkeys(tested, attacks)))
        return [trial for trial in trials if trial[0].tests]

    def _in_time_order(self, entries: list[Entry]) -> list[Entry]:
        """Sort by session if sessions are numbers or ISO dates, and else by where each first appears."""
        sessions = list(dict.fromkeys(entry.session for entry in entries))
        ranks = {name: rank for rank, name in enumerate(natsorted(sessions) if self.sessions_are_sorted else sessions)}
        return sorted(entries, key=lambda entry: ranks[entry.session])

    def _later(self, entries: list[Entry], enrol: int) -> list[Entry]:
        """Give the next samples after enrolment: from later sessions if there are any, and never a repeated row."""
        enrolled, rest = entries[:enrol], entries[enrol:]
        rest = [entry for entry in rest if entry.sitting != enrolled[-1].sitting] or rest
        seen = set(map(self._digest, enrolled)) if rest else set()
        return list(islice((entry for entry in rest if self._digest(entry) not in seen), self._budget.genuine))
