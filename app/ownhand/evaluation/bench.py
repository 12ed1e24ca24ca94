"""Running trials: enrolling and scoring as the service does, with no server or database."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from pydantic import TypeAdapter, ValidationError

from ownhand.datafiles.dataset import Definition, Entry, People, Value
from ownhand.datafiles.declarations import parse_inputs
from ownhand.evaluation.metrics import UNSCORED, Scores
from ownhand.evaluation.results import Results, UserScores
from ownhand.inputs.base import Observation, Unusable
from ownhand.matching.training import population_limit
from ownhand.matching.window import Extracted, Observations, Window

Batches: TypeAlias = tuple[tuple[Entry, ...], ...]
"""A user's enrolment calls so far, each with its samples."""

Scorer: TypeAlias = Callable[[Sequence[Entry]], Scores]


@dataclass(frozen=True, slots=True)
class Test:
    genuine: list[Entry]
    attacks: list[Entry]


@dataclass(frozen=True, slots=True)
class Step:
    """Enrol these samples, beside those of earlier steps. Then test some of the users."""

    enrol: People
    tests: dict[str, Test]


Trial: TypeAlias = Sequence[Step]
"""All that happens in one collection, in order."""


@dataclass(frozen=True, slots=True)
class Account:
    """All that a matcher may learn from about one user."""

    user: str
    window: Window
    others: list[Observations]
    enrolled: Mapping[str, Batches]
    """Everybody's enrolment samples."""

    @property
    def entries(self) -> list[Entry]:
        return [entry for batch in self.enrolled[self.user] for entry in batch]


class Matcher(ABC):
    name: str

    @abstractmethod
    def enrol(self, account: Account) -> Scorer | None:
        """Give what scores attempts on this account, or None if the user can't be enrolled."""


class Bench:
    """Runs trials on one collection's inputs. Each value is extracted once, however many trials use it."""

    def __init__(self, definition: Definition, seed: int = 0) -> None:
        self.inputs = parse_inputs(definition)
        self._seed = seed
        self._checks = {name: TypeAdapter[Any](kind.value_type()) for name, kind in self.inputs.items()}
        self._observe = cache(self._observation)
        self._windows: dict[Batches, Window] = {}

    def extract(self, entry: Entry) -> Extracted:
        return {name: self._observe(name, value) for name, value in entry.values.items()}

    def run(
        self, trials: Iterable[Trial], matchers: Sequence[Matcher], advance: Callable[[], None] = lambda: None
    ) -> list[Results]:
        """Give each matcher's results. `advance` is called after each user's test."""
        found: list[list[UserScores]] = [[] for _ in matchers]
        for trial in trials:
            for kept, users in zip(found, self._run_trial(trial, matchers, advance), strict=True):
                kept += users
        return [Results(users) for users in found]

    def _run_trial(
        self, trial: Trial, matchers: Sequence[Matcher], advance: Callable[[], None]
    ) -> list[list[UserScores]]:
        enrolled = defaultdict[str, Batches](tuple)
        found: list[dict[str, UserScores]] = [{} for _ in matchers]
        for step in trial:
            for user, entries in step.enrol.items():
                enrolled[user] += (tuple(entries),)
            windows = {user: self._window(enrolled[user]) for user in sorted(enrolled)}
            excerpts = {user: window.excerpt(self.inputs) for user, window in windows.items()}
            for user, test in step.tests.items():
                account = Account(user, windows[user], self._others(user, excerpts), enrolled)
                for matcher, kept in zip(matchers, found, strict=True):
                    kept[user] = _tested(user, matcher.enrol(account), test, kept.get(user))
                advance()
        return [list(kept.values()) for kept in found]

    def _observation(self, name: str, value: Value) -> Observation | Unusable:
        try:
            checked = self._checks[name].validate_python(value(), strict=True)
        except ValidationError as error:
            return Unusable("poor_quality", f"The service would refuse the value: {error.errors()[0]['msg']}.")
        return self.inputs[name].extract(checked)

    def _window(self, batches: Batches) -> Window:
        if batches not in self._windows:
            window = Window.from_bytes(self._window(batches[:-1]).to_bytes()) if batches[:-1] else Window()
            window.add(self.inputs, [self.extract(entry) for entry in batches[-1]])
            self._windows[batches] = window
        return self._windows[batches]

    def _others(self, user: str, excerpts: dict[str, Observations]) -> list[Observations]:
        others = [excerpt for other, excerpt in excerpts.items() if other != user and excerpt]
        rng = np.random.default_rng([self._seed, *user.encode(errors="replace")])
        return [others[at] for at in sorted(rng.permutation(len(others))[: population_limit(self.inputs)])]


def _tested(user: str, scorer: Scorer | None, test: Test, earlier: UserScores | None) -> UserScores:
    """Score a test, and add it to the user's scores from earlier steps."""
    attempts = test.genuine + test.attacks
    scores = scorer(attempts) if scorer else np.full(len(attempts), UNSCORED)
    earlier = earlier or UserScores(user, np.empty(0), np.empty(0), [])
    return UserScores(
        user,
        np.append(earlier.genuine, scores[: len(test.genuine)]),
        np.append(earlier.attacks, scores[len(test.genuine) :]),
        earlier.attackers + [attack.user for attack in test.attacks],
    )
