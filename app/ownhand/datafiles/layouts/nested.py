"""One sample a row, whose cells hold whole values: a vector, key events, a signature or a print.

A column that looks like a sample is either read or named in an error. It is never left out in favour of the others.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, Protocol

from ownhand.datafiles.dataset import DataError, Dataset, Declared, Value
from ownhand.datafiles.layouts import prints, vectors
from ownhand.datafiles.layouts.keystrokes import events, lists, timings
from ownhand.datafiles.layouts.signatures import strokes
from ownhand.datafiles.options import ReadOptions
from ownhand.datafiles.tables import names
from ownhand.datafiles.tables.cells import is_compound, is_packed_events, parse_cell
from ownhand.datafiles.tables.labels import Rows
from ownhand.datafiles.tables.numbers import is_number
from ownhand.datafiles.tables.table import BLANKS, Table


class CellLayout(Protocol):
    INPUT: str
    """The input's name, where the column's own says nothing."""
    CONTENT: str
    """What one cell holds, in words."""

    def holds(self, value: Any) -> bool:
        """Tell whether a parsed cell is one value of this kind."""

    def read_cells(self, cells: Iterable[tuple[str, Any]], options: ReadOptions, dataset: Dataset) -> Declared:
        """Read each user and value that `holds` has passed."""


CELL_LAYOUTS: tuple[CellLayout, ...] = (vectors, lists, strokes, prints)

_LIST_OF_WORDS = re.compile(r"\s*(\[(?!object)[^\d{]*\]|\{\})\s*")
"""Such as tags, which measure nothing."""


def fits(table: Table) -> bool:
    return bool(_sample_columns(table))


def read(rows: Rows, options: ReadOptions, dataset: Dataset) -> None:
    table = rows.table
    lists.join_parallel_lists(table)
    columns = table.matching(options.features, "--features") or _sample_columns(table)
    layouts = {column: _layout_of(rows, column) for column in columns}
    table.used.update(columns)
    if not options.features and set(layouts.values()) == {vectors}:
        _check_unambiguous(rows, columns)

    samples = defaultdict[tuple[int, int], dict[str, Value]](dict)
    faults: dict[int, str] = {}
    for column, layout in layouts.items():
        name = names.input_name(table.header[column], layout.INPUT)
        if name in dataset.inputs:
            raise DataError(f"Two columns would both be the input {name!r}. Rename one, or pass --ignore.")
        dataset.notes.append(f"Read {layout.CONTENT} in each row's {table.name(column)!r}.")
        found: list[tuple[int, int]] = []
        dataset.inputs[name], values = layout.read_cells(_cells(rows, column, layout, found, dataset), options, dataset)
        filled = {row for row, cell in enumerate(table.peek(column)) if cell not in BLANKS}
        unread = filled - {row for row, _ in found}
        for (row, position), value in zip(found, values, strict=True):
            if value is None:
                unread.add(row)
            else:
                samples[row, position][name] = value
        faults |= dict.fromkeys(unread, f"{table.name(column)} isn't {layout.CONTENT} like the others")

    for row in sorted(faults.keys() | set(range(len(table.lines))) - {row for row, _ in samples}):
        dataset.skip(table.lines[row], faults.get(row, "no sample"))
    for (row, _), sample in sorted(samples.items()):
        if row not in faults:
            dataset.add(rows.entry(row, sample))


def _sample_columns(table: Table) -> list[int]:
    columns = [column for column in table.free() if _looks_like_samples(table, column)]
    if columns or sum(bool(names.numbered(table.header[column])) for column in table.free()) > 1:
        return columns
    # With the samples kept elsewhere, the numbers that remain only describe them.
    pointers = [column for column in table.free() if names.points_to_samples(table.header[column])]
    return [] if pointers and (timings.fits(table) or events.fits(table)) else pointers


def _looks_like_samples(table: Table, column: int) -> bool:
    name, cells = table.header[column], table.spread(column)
    if any(map(is_packed_events, cells)) or (names.holds_samples(name) and not any(map(is_number, cells))):
        return True
    if names.describes_picture(name) or names.plain(name) in names.KEY:
        return False
    return 2 * sum(is_compound(cell) and not _LIST_OF_WORDS.fullmatch(cell) for cell in cells) > len(cells)


def _values(layout: CellLayout, value: Any) -> list[Any]:
    """Give the values in a cell, which holds one or a list of them. A faulty one in a list is None."""
    if layout.holds(value):
        return [value]
    items = [item if layout.holds(item) else None for item in value] if isinstance(value, list) else []
    return items if any(items) else []


def _layout_of(rows: Rows, column: int) -> CellLayout:
    cells, name = rows.table.spread(column), rows.table.name(column)
    parsed = list(map(parse_cell, cells))
    votes = Counter(layout for layout in CELL_LAYOUTS for value in parsed if _values(layout, value))
    if not votes:
        if not cells:
            cause = "it is empty"
        elif re.search(r"\d\.?,?\s+\.\.\.", cells[0]):
            cause = "its arrays were printed with '...' in place of most of their numbers"
        elif is_packed_events(cells[0]):
            example = '[{"key": "a", "down": 0, "up": 152}, ...]'
            cause = f"{cells[0][:24]!r} doesn't say which number is which, as {example} would"
        else:
            cause = f"{' '.join(cells[0][:40].split())!r} doesn't begin a list of numbers, keys or strokes, or a print"
        raise DataError(
            f"The column {name!r} seems to hold the samples, but can't be read: {cause}. Save each as a JSON list. "
            f"If the samples are in other columns, pass --ignore {name!r}."
        )
    layout = votes.most_common(1)[0][0]
    # With a row for each sample, a matrix is one sample's frames or points, and its rows aren't samples.
    is_row_a_user = len(set(zip(rows.users, rows.sessions, strict=True))) == len(rows.users) or name == "samples"
    if not is_row_a_user and any(len(_values(layout, value)) > 1 for value in parsed):
        raise DataError(
            f"The column {name!r} holds several lists in a row. Flatten them if they are one sample, name the column "
            f"'samples' if each is a sample, or pass --ignore {name!r}."
        )
    return layout


def _cells(
    rows: Rows, column: int, layout: CellLayout, found: list[tuple[int, int]], dataset: Dataset
) -> Iterator[tuple[str, Any]]:
    """Parse one cell at a time, to save memory. Each value's row and position in its cell are added to `found`."""
    for row, cell in enumerate(rows.table.cells[:, column]):
        for position, value in enumerate(_values(layout, parse_cell(cell))):
            if value is None:
                dataset.skip(rows.table.lines[row], f"one of the row's samples isn't {layout.CONTENT}")
            else:
                found.append((row, position))
                yield rows.users[row], value


def _check_unambiguous(rows: Rows, columns: list[int]) -> None:
    """Refuse to take a short list of unknown meaning for the sample, when the other columns hold more."""
    table = rows.table
    if any(names.holds_samples(table.header[column]) for column in columns):
        return
    size = sum(vectors.numbers_in(table, column) for column in columns)
    if timings.fits(table) or events.fits(table) or len(vectors.feature_columns(table)) > size:
        name = table.name(columns[0])
        raise DataError(
            f"Is the sample the list in {name!r}, or the other columns? Pass --features {name!r} or --ignore {name!r}."
        )
