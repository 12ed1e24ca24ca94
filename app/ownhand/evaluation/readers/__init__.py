"""Read a table or a folder of labelled samples, whatever its layout."""

import unicodedata
from collections import Counter
from pathlib import Path

from ownhand.evaluation.dataset import DataError, Dataset, describe_skipped, listing
from ownhand.evaluation.options import ReadOptions
from ownhand.evaluation.readers import events, nested, timings, vectors
from ownhand.evaluation.readers.files import load_table
from ownhand.evaluation.readers.labels import label_rows
from ownhand.evaluation.readers.prints import read_prints


def read_dataset(path: Path, options: ReadOptions | None = None) -> Dataset:
    """Read `path`, or raise a DataError that says what is wrong and which option settles it."""
    options = options or ReadOptions()
    dataset = Dataset()
    try:
        (read_prints if path.is_dir() else _read_table)(path, options, dataset)
    except OSError as error:
        raise DataError(f"Can't read {error.filename or path}: {error.strerror or error}.") from error
    dataset.skipped.sort(key=lambda skipped: skipped.place)
    if not dataset.people:
        raise DataError(" ".join([f"{path} holds no sample to enrol.", *describe_skipped(dataset.skipped)[:3]]))
    looks = {user: unicodedata.normalize("NFKC", user).casefold() for user in dataset.people}
    spellings = Counter(looks.values())
    if alike := sorted((user for user, look in looks.items() if spellings[look] > 1), key=looks.__getitem__):
        dataset.notes.append(f"These ids look alike, but count as different users: {listing(alike)}.")
    return dataset


def _read_table(path: Path, options: ReadOptions, dataset: Dataset) -> None:
    table = load_table(path, options, dataset)
    rows = label_rows(table, options, dataset)
    layouts = () if options.features else (nested, timings, events)
    layout = next((layout for layout in layouts if layout.fits(rows.table)), vectors)
    layout.read(rows, options, dataset)
    if unused := rows.table.unused():
        dataset.notes.append(f"Columns left out: {listing(unused, 12)}.")
