"""A folder of tables, such as one for each person or sample, as one table."""

import re
from pathlib import Path
from statistics import mode

import numpy as np

from ownhand.datafiles.dataset import DataError, Dataset, Place
from ownhand.datafiles.options import ReadOptions
from ownhand.datafiles.tables import names
from ownhand.datafiles.tables.files import is_table, load_table, stem_of
from ownhand.datafiles.tables.table import Table


def load_tables(folder: Path, files: list[Path], options: ReadOptions, dataset: Dataset) -> Table:
    """Join the tables that have the commonest columns. A column `file` is added, and `user` if there is none."""
    tables = {}
    for file in files:
        own = Dataset()
        try:
            if not is_table(file):
                raise DataError("not a table, by its name")
            tables[file] = load_table(folder / file, options, own)
        except DataError as error:
            dataset.skip(str(file), str(error).replace(str(folder / file), "It").removesuffix("."))
        for skipped in own.skipped:
            dataset.skip(_place(file, skipped.place), skipped.cause)
    if not tables:
        causes = [f"{skipped.place}: {skipped.cause}." for skipped in dataset.skipped[:1]]
        raise DataError(" ".join([f"{folder} holds neither prints nor tables that can be read.", *causes]))

    usual = mode(map(_columns, tables.values()))
    for file in [file for file, table in tables.items() if _columns(table) != usual]:
        dataset.skip(str(file), "its columns aren't those of the other files")
        del tables[file]

    first = next(iter(tables.values()))
    added = {"file": [str(file) for file in tables]}
    if not options.user_column and not first.named(names.USER | names.PERHAPS_USER - {"id"}):
        added["user"] = _owners(list(tables))
    to_first = np.argsort(_by_name(first))
    cells = np.concatenate([table.cells[:, _by_name(table)[to_first]] for table in tables.values()])
    labels = np.repeat(np.array(list(added.values()), cells.dtype).T, [len(t.lines) for t in tables.values()], axis=0)
    places = [_place(file, line) for file, table in tables.items() for line in table.lines]
    dataset.notes.append(f"Read {len(tables):,} files as one table.")
    return Table([*first.header, *added], np.hstack([cells, labels]), places, options.decimal, first.delimiter)


def _columns(table: Table) -> tuple[str, ...]:
    return tuple(sorted(name.casefold() for name in table.header))


def _by_name(table: Table) -> np.ndarray:
    return np.argsort([name.casefold() for name in table.header], stable=True)


def _place(file: Path, place: Place) -> Place:
    return f"{file}:{place}"


def _owners(files: list[Path]) -> list[str]:
    """Name each file's user: its folder, or else its name, less the number in names such as ada_1 and ada_2."""
    if len({file.parent for file in files}) > 1:
        return ["-".join(file.parent.parts) for file in files]
    stems = [stem_of(file) for file in files]
    unnumbered = [re.sub(r"[ _-]\d+$", "", stem) for stem in stems]
    return unnumbered if 1 < len(set(unnumbered)) < len(stems) else stems
