"""Read a table or a folder of labelled samples, whatever its layout."""

import unicodedata
from collections import Counter
from pathlib import Path

from natsort import natsorted

from ownhand.datafiles.dataset import DataError, Dataset, describe_skipped, listing
from ownhand.datafiles.layouts import FOLDER_LAYOUTS, TABLE_LAYOUTS, TableLayout, nested, vectors
from ownhand.datafiles.options import ReadOptions
from ownhand.datafiles.tables.cells import is_compound
from ownhand.datafiles.tables.files import load_table
from ownhand.datafiles.tables.folders import load_tables
from ownhand.datafiles.tables.labels import label_rows
from ownhand.datafiles.tables.table import Table


def read_dataset(path: Path, options: ReadOptions | None = None) -> Dataset:
    """Read `path`, or raise a DataError that says what is wrong and which option settles it."""
    options = options or ReadOptions()
    dataset = Dataset()
    try:
        if path.is_dir():
            _read_folder(path, options, dataset)
        else:
            _read_table(load_table(path, options, dataset), options, dataset)
    except OSError as error:
        raise DataError(f"Can't read {error.filename or path}: {error.strerror or error}.") from error
    dataset.skipped = natsorted(dataset.skipped, key=lambda skipped: skipped.place)
    if not dataset.people:
        raise DataError(" ".join([f"{path} holds no sample to enrol.", *describe_skipped(dataset.skipped)[:3]]))
    _mark_optional(options, dataset)
    looks = {user: unicodedata.normalize("NFKC", user).casefold() for user in dataset.people}
    spellings = Counter(looks.values())
    if alike := sorted((user for user, look in looks.items() if spellings[look] > 1), key=looks.__getitem__):
        dataset.notes.append(f"These ids look alike, but count as different users: {listing(alike)}.")
    return dataset


def _mark_optional(options: ReadOptions, dataset: Dataset) -> None:
    """Only the user makes an input optional, since a thief may then leave it out as well."""
    for name in options.optional:
        if name not in dataset.inputs:
            raise DataError(f"--optional: the file has no input named {name!r}. It has {listing(dataset.inputs)}.")
        dataset.inputs[name]["optional"] = True
    entries = dataset.entries()
    for name in dataset.inputs:
        if lacking := sum(name not in entry.values for entry in entries):
            advice = "" if name in options.optional else f" If a login may lack it too, pass --optional {name}."
            dataset.notes.append(f"Samples without {name!r}: {lacking:,} of {len(entries):,}.{advice}")


def _read_folder(folder: Path, options: ReadOptions, dataset: Dataset) -> None:
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    files = natsorted(file for file in found if not any(part.startswith(".") for part in file.parts))
    if layout := next((one for one in FOLDER_LAYOUTS if one.fits(files)), None):
        layout.read(folder, files, options, dataset)
    else:
        _read_table(load_tables(folder, files, options, dataset), options, dataset)


def _read_table(table: Table, options: ReadOptions, dataset: Dataset) -> None:
    rows = label_rows(table, options, dataset)
    layout: TableLayout
    if asked := table.matching(options.features, "--features"):
        layout = nested if all(any(map(is_compound, table.spread(column))) for column in asked) else vectors
    else:
        layout = next(one for one in TABLE_LAYOUTS if one.fits(rows.table))
    layout.read(rows, options, dataset)
    if rows.time is not None:
        table.used.add(rows.time)
    if unused := rows.table.unused():
        dataset.notes.append(f"Columns left out: {listing(unused, 12)}.")
