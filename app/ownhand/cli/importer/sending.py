"""Enrolling a file's users, a few at once."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from multiprocessing.pool import ThreadPool

from rich.progress import Progress

from ownhand.cli.importer.batches import Row, batches, latest
from ownhand.cli.importer.target import ImportFailed, Target
from ownhand.client import Damaged, Enrolment, InvalidRequest, Outage, Sample, TooManyProfiles, User
from ownhand.datafiles.dataset import Entry, People, Skipped

MOST_REFUSALS = 10
"""If the service refuses this many requests before it takes one, the whole file is wrong for the collection."""
_IN_SAMPLE = re.compile(r"samples\[(\d+)\]\.?")


@dataclass(slots=True)
class Outcome:
    """What became of one user's rows."""

    user: str
    older: int
    """Rows left out for having too many later ones."""
    before: User | None = None
    after: Enrolment | None = None
    """None if the service took no request."""
    taken: int = 0
    skipped: list[Skipped] = field(default_factory=list)

    @property
    def changed(self) -> bool:
        return self.after is not None and (self.before is None or _stage(self.before) != _stage(self.after))

    @property
    def is_enrolled(self) -> bool:
        return self.after is not None and self.after.status == "enrolled"


class Sender:
    def __init__(self, target: Target, to_sample: Callable[[Entry], Sample]) -> None:
        self._target, self._to_sample = target, to_sample
        self._fits = False
        self._refusals: list[str] = []

    def send_all(self, people: People, jobs: int, bars: Progress) -> list[Outcome]:
        outcomes, task = [], bars.add_task("Enrolling", total=len(people))
        try:
            with ThreadPool(jobs) as pool:  # unlike an executor, it lets Ctrl-C abandon a request that hangs
                for outcome in pool.imap(lambda user: self._send_user(user, people[user]), people):
                    outcomes.append(outcome)
                    bars.advance(task)
        except Outage as error:
            done = f"{len(outcomes):,} of {len(people):,} users"
            raise ImportFailed(f"{error} The import stopped after {done}: run it again to finish.") from error
        self._check_fit(1)
        return outcomes

    def _send_user(self, user: str, entries: list[Entry]) -> Outcome:
        kept = latest(entries)
        outcome = Outcome(user, older=len(entries) - len(kept))
        try:
            outcome.before = self._target.state_of(user)
            for batch in batches(kept, self._to_sample, outcome.skipped):
                self._send_batch(batch, outcome)
        except (InvalidRequest, Damaged, TooManyProfiles) as error:
            if isinstance(error, InvalidRequest) and error.field != "user":
                raise
            cause = re.sub("^user: ", "the user id: ", str(error)).removesuffix(".")
            return Outcome(user, older=0, skipped=[Skipped(entry.place, cause) for entry in entries])
        return outcome

    def _send_batch(self, batch: list[Row], outcome: Outcome) -> None:
        """One malformed sample fails a whole request, which is then sent again without it."""
        target = self._target
        while batch:
            try:
                samples = [row.sample for row in batch]
                outcome.after = target.client.enrol(target.name, outcome.user, samples, profile=target.profile)
            except InvalidRequest as error:
                if not (at := _IN_SAMPLE.match(str(error))):
                    raise
                cause = str(error)[at.end() :].strip(": .")
                outcome.skipped.append(Skipped(batch.pop(int(at[1])).place, cause))
                self._refused(cause)
            else:
                self._record(outcome.after, batch, outcome)
                return

    def _record(self, enrolment: Enrolment, batch: list[Row], outcome: Outcome) -> None:
        for one in enrolment.skipped:
            cause = f"{one.reason}: {one.detail.partition('. ')[0].removesuffix('.')}"  # the rest is advice for a login
            outcome.skipped.append(Skipped(batch[one.index].place, cause))
        outcome.taken += len(batch) - len(enrolment.skipped)
        if self._target.inputs is None and sum(one.reason == "wrong_text" for one in enrolment.skipped) == len(batch):
            self._refused(outcome.skipped[-1].cause)
        else:
            self._fits = True

    def _refused(self, cause: str) -> None:
        self._refusals.append(cause)
        self._check_fit(MOST_REFUSALS)

    def _check_fit(self, enough: int) -> None:
        """This is all that a key which can't read the collection's inputs has to go by."""
        if self._fits or len(self._refusals) < enough:
            return
        advice = " An admin key would show what it takes. If only the input's name differs, pass that as --input."
        raise ImportFailed(
            f"The file doesn't fit the collection {self._target.name!r}, which refuses its samples "
            f"({self._refusals[0]}).{advice if self._target.inputs is None else ''}"
        )


def _stage(state: User | Enrolment) -> tuple[int | None, int]:
    return state.template_version, state.samples_needed
