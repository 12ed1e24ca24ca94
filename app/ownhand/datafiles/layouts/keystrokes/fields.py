"""A key log of a whole form, with a column that says in which field each key was typed. Each field is an input."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from ownhand.datafiles.dataset import DataError, Dataset, Value, listing
from ownhand.datafiles.layouts.keystrokes.samples import add_typings
from ownhand.datafiles.layouts.keystrokes.typings import RowFault, Typing
from ownhand.datafiles.options import ReadOptions
from ownhand.datafiles.tables import names
from ownhand.datafiles.tables.labels import Rows
from ownhand.datafiles.tables.table import Table

MOST_FIELDS = 8


def field_column(table: Table) -> int | None:
    return next((c for c in table.named(names.FIELD) if 1 < len(set(table.peek(c)) - {""}) <= MOST_FIELDS), None)


def add_forms(
    rows: Rows,
    column: int,
    samples: list[list[int]],
    read: Callable[[list[list[int]]], Sequence[Typing | RowFault]],
    options: ReadOptions,
    dataset: Dataset,
) -> None:
    """Declare an input for each field, and add each sample with the fields that it has. `read` gives rows' typings."""
    table = rows.table
    cells = table.text(column)
    named = {cell: names.input_name(cell, f"typing{at}") for at, cell in enumerate(sorted(set(cells) - {""}), 1)}
    if len(set(named.values())) < len(named):
        raise DataError(f"Two of the fields {listing(named, MOST_FIELDS)} would be the same input. Rename one.")
    fields = [named.get(cell, "") for cell in cells]
    parts = defaultdict[tuple[str, int], list[int]](list)
    for number, sample in enumerate(samples):
        for row in sample:
            parts[fields[row], number].append(row)
    typings = dict(zip(parts, read(list(parts.values())), strict=True))
    found = list(dict.fromkeys(filter(None, fields)))
    dataset.notes.append(f"Took each value of {table.name(column)!r} as an input: {listing(found, MOST_FIELDS)}.")

    faulty = {number for (field, number), typing in typings.items() if not field or not isinstance(typing, Typing)}
    for row in (part[0] for (field, _), part in parts.items() if not field):
        dataset.skip(table.lines[row], f"no {table.name(column)}, so the whole sample is left out")
    values = defaultdict[int, dict[str, Value]](dict)
    sample_at = {table.lines[row]: number for number, sample in enumerate(samples) for row in sample}
    for name in found:
        own, keys = Dataset(skipped=dataset.skipped), [key for key in parts if key[0] == name]
        add_typings(rows, [parts[key] for key in keys], [typings[key] for key in keys], options, own)
        if own.inputs:
            dataset.inputs[name] = own.inputs["typing"]
        dataset.notes += [f"{name}: {note}" for note in own.notes]
        for entry in (entry for entries in (*own.people.values(), *own.attacks.values()) for entry in entries):
            values[sample_at[entry.place]].setdefault(name, entry.values["typing"])
    for number in sorted(values.keys() - faulty):
        dataset.add(rows.entry(samples[number][0], values[number]))
