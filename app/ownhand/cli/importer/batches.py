"""Fitting a user's samples into as few requests as the service's limits allow, since each request trains."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from ownhand.client import Sample
from ownhand.client.encoding import to_json
from ownhand.datafiles.dataset import Entry, Place, Skipped

MOST_SAMPLES = 1000
MOST_BYTES = 16 * 2**20 - len(to_json({"samples": []}))


class Row(NamedTuple):
    place: Place
    sample: Sample


def latest(entries: Sequence[Entry]) -> list[Entry]:
    """Keep one request's worth of each input. The service keeps fewer than that, so older ones add nothing."""
    counts, kept = Counter[str](), []
    for entry in reversed(entries):
        counts.update(entry.values.keys())
        if any(counts[name] <= MOST_SAMPLES for name in entry.values):
            kept.append(entry)
    return kept[::-1]


def batches(
    entries: Iterable[Entry], to_sample: Callable[[Entry], Sample], skipped: list[Skipped]
) -> Iterator[list[Row]]:
    """Give the samples in order. One that no request can hold goes to `skipped`."""
    batch: list[Row] = []
    held = 0
    for entry in entries:
        sample = to_sample(entry)
        size = len(to_json(sample)) + len(",")
        if size > MOST_BYTES:
            skipped.append(Skipped(entry.place, "larger than the 16 MiB that a request can hold"))
            continue
        if len(batch) == MOST_SAMPLES or held + size > MOST_BYTES:
            yield batch
            batch, held = [], 0
        batch.append(Row(entry.place, sample))
        held += size
    if batch:
        yield batch
