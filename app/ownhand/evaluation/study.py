"""One evaluation of a data set, from the split to the verdict."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from ownhand.datafiles.dataset import DataError, Dataset, describe_skipped
from ownhand.datafiles.declarations import parse_inputs
from ownhand.evaluation import metrics
from ownhand.evaluation.bench import Bench, Matcher, Trial
from ownhand.evaluation.candidates import candidate_matchers, describe_network
from ownhand.evaluation.findings import (
    Candidate,
    Counts,
    EnrolmentPoint,
    Findings,
    NewUsers,
    OperatingPoint,
    Summary,
    UserRates,
)
from ownhand.evaluation.matchers.network import NetworkMatcher
from ownhand.evaluation.matchers.plain import plain_matchers
from ownhand.evaluation.metrics import UNSCORED
from ownhand.evaluation.results import Results
from ownhand.evaluation.split import HEAVY, LIGHT, Splitter
from ownhand.evaluation.verdict import advise, judge, strictest_bearable
from ownhand.inputs.kinds import default_target_fmr
from ownhand.matching.calibration import threshold_of

Progress: TypeAlias = Callable[[str, int], Callable[[], None]]
"""Starts a task with a name and a number of steps, and gives what to call after each step."""

TARGETS = 0.2, 0.1, 0.03, 0.01, 0.001
CURVE_SIZES = 1, 2, 3, 5, 10, 20, 50, 200
CURVE_POINTS, CURVE_USERS = 5, 24
"""Each point trains each of these users again, so more gives a smoother curve and a longer wait."""
NEW_USERS = 60
"""How many users are trained again, with the fewest samples that the service enrols."""
WORST_USERS = 8


@dataclass(frozen=True, slots=True)
class Plan:
    enrol: int | None = None
    target_fmr: float | None = None
    seed: int = 0
    curve: bool = False
    """Also measure the error by number of enrolment samples."""
    compare: bool = False


def evaluate(dataset: Dataset, source: str, plan: Plan, progress: Progress = lambda *_: lambda: None) -> Findings:
    with threadpool_limits(1):
        return _Study(dataset, plan, progress).findings(source)


class _Study:
    def __init__(self, dataset: Dataset, plan: Plan, progress: Progress) -> None:
        self.dataset, self.plan, self.progress = dataset, plan, progress
        inputs = parse_inputs(dataset.inputs)
        if not dataset.attacks and any(kind.offline().needs_impostor_samples for kind in inputs.values()):
            raise DataError(
                "Each user has their own password, so nobody here attacks anybody. Add other people's attempts at "
                "each password, with a column `genuine` of 0 for those. If it is one text for all, pass --text shared."
            )
        self.wanted = plan.target_fmr or default_target_fmr(inputs)
        is_slow = any(kind.is_heavy or kind.offline().comparators() for kind in inputs.values())
        self.splitter = Splitter(dataset, HEAVY if is_slow else LIGHT, plan.seed)
        self.default_minimum = max(kind.min_samples for kind in inputs.values())
        most = min(kind.window for kind in inputs.values())
        self.enrol = plan.enrol or self.splitter.fair_enrolment(self.default_minimum, most)
        self.definition = {  # with `min_samples` lowered where the default would enrol nobody
            name: declared | ({"min_samples": self.enrol} if self.enrol < inputs[name].min_samples else {})
            for name, declared in dataset.inputs.items()
        }
        self.bench = Bench(self.definition, plan.seed)

    def findings(self, source: str) -> Findings:
        trials = self.splitter.trials(self.enrol)
        if not trials:
            needs = "more than that, and attempts by others" if self.dataset.attacks else "more than that"
            raise DataError(f"Nobody can be tested: with {self.enrol} distinct samples to enrol, a user needs {needs}.")
        network, baselines = NetworkMatcher(self.bench), plain_matchers(self.bench.inputs)
        ours, *theirs = self._run("Enrolling and testing", trials, [network, *baselines])
        if (ours.genuine == UNSCORED).all():
            raise DataError(" ".join(["No owner's attempt could be judged.", *self._fault_notes(network)]))
        baseline, plain = min(
            zip(baselines, theirs, strict=True), key=lambda r: r[1].user_eers.mean(), default=(None, None)
        )
        scores = {network.name: ours} | ({baseline.name: plain} if baseline and plain else {})
        summaries = [Summary(name, results.eer(), results.pooled_eer()) for name, results in scores.items()]
        points = self._points(network, ours, plain)
        counts = self._counts(trials, network, ours)
        new_users = self._new_users(ours, advise(points, self.wanted)[1])
        curve = self._curve(baseline, list(scores.values())) if self.plan.curve else []
        return Findings(
            source=source,
            inputs=self.definition,
            seed=self.plan.seed,
            wanted_fmr=self.wanted,
            counts=counts,
            ownhand=summaries[0],
            plain=summaries[1] if plain else None,
            targets=points,
            worst_users=_worst_users(ours, threshold_of(self.wanted)),
            by_enrolment=curve,
            new_users=new_users,
            comparison=self._compare(trials, network, ours) if self.plan.compare else [],
            verdict=judge(points, self.wanted, counts, curve, new_users),
            notes=[*self.dataset.notes, *describe_skipped(self.dataset.skipped), *self._notes(network, counts)],
            skipped=self.dataset.skipped,
            scores=scores,
        )

    def _run(self, task: str, trials: list[Trial], matchers: Sequence[Matcher]) -> list[Results]:
        return self.bench.run(trials, matchers, self.progress(task, sum(len(trial[0].tests) for trial in trials)))

    def _points(self, network: NetworkMatcher, ours: Results, plain: Results | None) -> list[OperatingPoint]:
        targets = {*TARGETS, self.wanted, float(f"{self.wanted / 10:g}")}  # a stricter one, in case it falls short
        points = {target: _point(target, network, ours, plain) for target in targets}
        if advise(list(points.values()), self.wanted)[0] == "no":  # a target between the round numbers may still work
            target = strictest_bearable(ours.genuine)
            points[target] = _point(target, network, ours, plain)
        return [points[target] for target in sorted(points, reverse=True)]

    def _new_users(self, ours: Results, point: OperatingPoint) -> NewUsers | None:
        if self.enrol <= self.default_minimum:
            return None
        tested = {scores.user for scores in ours.users}
        trials = self.splitter.trials(
            self.default_minimum, [u for u in self.splitter.people if u in tested][:NEW_USERS]
        )
        (results,) = self._run("As new users", trials, [NetworkMatcher(self.bench)])
        return NewUsers(self.default_minimum, len(results.users), point.target_fmr, results.fnmr(point.threshold))

    def _counts(self, trials: list[Trial], network: NetworkMatcher, ours: Results) -> Counts:
        return Counts(
            users=len(self.dataset.people),
            samples=sum(map(len, self.dataset.people.values())),
            enrol=self.enrol,
            tested_users=len(ours.users),
            not_enrolled=network.not_enrolled,
            genuine_attempts=len(ours.genuine),
            impostor_attempts=len(ours.attacks),
            unscored_genuine=int((ours.genuine == UNSCORED).sum()),
            unscored_impostor=int((ours.attacks == UNSCORED).sum()),
            same_sitting_users=sum(
                test.genuine[0].sitting == step.enrol[user][-1].sitting
                for (step,) in trials
                for user, test in step.tests.items()
            ),
        )

    def _curve(self, baseline: Matcher | None, known: list[Results]) -> list[EnrolmentPoint]:
        """Measure other numbers of enrolment samples, all on the same few users."""
        least, most = min(self.enrol, self.default_minimum), self.splitter.most_to_enrol()
        sizes = {self.enrol, *(size for size in CURVE_SIZES if least <= size <= most)}
        nearest = sorted(sorted(sizes, key=lambda size: abs(np.log(size / self.enrol)))[:CURVE_POINTS])
        tested = {scores.user for scores in known[0].users}
        users = [
            user for user, entries in self.splitter.people.items() if user in tested and len(entries) > nearest[-1]
        ]
        points = []
        for size in nearest if (users := users[:CURVE_USERS]) else ():
            if size == self.enrol:
                found = [Results([scores for scores in results.users if scores.user in users]) for results in known]
            elif trials := self.splitter.trials(size, users):
                matchers = [NetworkMatcher(self.bench), *filter(None, [baseline])]
                found = self._run(f"With {size} enrolment samples", trials, matchers)
            else:
                continue
            points.append(
                EnrolmentPoint(size, len(found[0].users), found[0].eer(), found[1].eer() if baseline else None)
            )
        return points

    def _compare(self, trials: list[Trial], default: NetworkMatcher, known: Results) -> list[Candidate]:
        others = candidate_matchers(self.bench)
        found = self._run("Comparing networks", trials, others)
        threshold = threshold_of(self.wanted)
        named = [(f"{describe_network(default.network)} (default)", default, known)]
        named += [(describe_network(m.network), m, results) for m, results in zip(others, found, strict=True)]
        candidates = [
            Candidate(
                name, matcher.network.model_dump(), results.eer(), results.fmr(threshold), results.fnmr(threshold)
            )
            for name, matcher, results in named
        ]
        return sorted(candidates, key=lambda one: (one.eer.value, one.fmr.value + one.fnmr.value))

    def _notes(self, network: NetworkMatcher, counts: Counts) -> list[str]:
        notes = []
        if not self.splitter.sessions_are_sorted:
            notes.append("Sessions are neither numbers nor ISO dates, so the file's order is taken as that of time.")
        if self.dataset.attacks:
            notes.append("Each account was attacked with its own impostor rows, which were never enrolled.")
        if counts.tested_users < counts.users:
            notes.append(
                f"Tested {counts.tested_users} of {counts.users:,} users. The rest have too few samples, "
                "or were left out at random to keep the run short."
            )
        if self.definition != self.dataset.inputs:
            notes.append(f"To enrol with {self.enrol} samples, the collection needs min_samples {self.enrol}.")
        return notes + self._fault_notes(network)

    def _fault_notes(self, network: NetworkMatcher) -> list[str]:
        notes = [
            f"Couldn't judge {count:,} of the samples: {detail}" for detail, count in network.faults.most_common(3)
        ]
        if network.not_enrolled:
            notes.append(f"Users with too few usable samples to enrol, who count as rejected: {network.not_enrolled}.")
        return notes


def _point(target: float, network: NetworkMatcher, ours: Results, plain: Results | None) -> OperatingPoint:
    threshold = threshold_of(target)
    fmr = ours.fmr(threshold)
    plain_fnmr = plain.fnmr(metrics.threshold_for(plain.attacks, fmr.value)) if plain else None
    return OperatingPoint(target, threshold, network.calibrated(target), fmr, ours.fnmr(threshold), plain_fnmr)


def _worst_users(results: Results, threshold: float) -> list[UserRates]:
    """Give those with the highest EER, and the two with the highest FMR, whose accounts are the easiest to enter."""
    users = [
        UserRates(user.user, float(eer), metrics.fmr(user.attacks, threshold), metrics.fnmr(user.genuine, threshold))
        for user, eer in zip(results.users, results.user_eers, strict=True)
    ]
    most_matched = [user for user in sorted(users, key=lambda user: -user.fmr)[:2] if user.fmr]
    by_eer = sorted(users, key=lambda user: (-user.eer, -user.fnmr))
    worst = list(dict.fromkeys(most_matched + by_eer))[:WORST_USERS]
    return [user for user in by_eer if user in worst]
