"""What an import did, for a person or a program."""

from collections.abc import Iterator, Sequence
from typing import Any

from natsort import natsorted

from ownhand.cli.importer.batches import MOST_SAMPLES
from ownhand.cli.importer.sending import Outcome
from ownhand.cli.importer.target import Target
from ownhand.datafiles.dataset import Dataset, describe_skipped, listing
from ownhand.datafiles.declarations import described


class Summary:
    def __init__(self, target: Target, dataset: Dataset, outcomes: Sequence[Outcome], retrained: int) -> None:
        self._target, self._retrained = target, retrained
        self._users = len(outcomes)
        self._enrolled = sum(one.is_enrolled for one in outcomes)
        self._changed = sum(one.changed for one in outcomes)
        self._samples = sum(one.taken for one in outcomes)
        self._older = sum(one.older for one in outcomes)
        self._impostors = sum(map(len, dataset.attacks.values()))
        self._needed = {one.user: one.after.samples_needed for one in outcomes if one.after and not one.is_enrolled}
        self._left_out = [one.user for one in outcomes if one.after is None]
        skipped = [*dataset.skipped, *(row for one in outcomes for row in one.skipped)]
        self._skipped = natsorted(skipped, key=lambda row: row.place)

    @property
    def is_complete(self) -> bool:
        return self._enrolled == self._users

    def to_json(self) -> dict[str, Any]:
        return {
            "collection": self._target.name,
            "created": self._target.is_new,
            "users": self._users,
            "enrolled": self._enrolled,
            "changed": self._changed,
            "samples": self._samples,
            "retrained": self._retrained,
            "impostor_samples": self._impostors,
            "older_samples": self._older,
            "samples_needed": self._needed,
            "users_left_out": self._left_out,
            "skipped": [{"place": row.place, "cause": row.cause} for row in self._skipped],
        }

    def lines(self) -> Iterator[str]:
        name = self._target.name
        if self._target.is_new and self._target.inputs:
            yield f"Created the collection {name!r}, which takes {described(self._target.inputs)}."
        yield f"Users enrolled in {name!r}: {self._enrolled:,} of {self._users:,}. Samples: {self._samples:,}."
        if not self._changed:
            yield "Nothing changed."
        elif not self._target.is_new:
            yield f"New or changed users: {self._changed:,}."
        if self._retrained:
            yield f"Templates retrained against the whole collection: {self._retrained:,}."
        if self._impostors:
            yield f"Left out {self._impostors:,}: made by impostors."
        if self._older:
            yield f"Left out {self._older:,}: older than their user's last {MOST_SAMPLES:,} samples."
        yield from describe_skipped(self._skipped)
        if self._needed:
            yield f"Still need samples: {listing(f'{user} ({count} more)' for user, count in self._needed.items())}."
        if self._left_out:
            yield f"Users left out: {listing(self._left_out)}."
