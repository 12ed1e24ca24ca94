"""From rows of text to a table: where the header is, and which rows are data."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from statistics import median_high
from typing import TypeAlias

import numpy as np

from ownhand.datafiles.dataset import DataError, Dataset, Place
from ownhand.datafiles.options import ReadOptions
from ownhand.datafiles.tables.cells import is_compound
from ownhand.datafiles.tables.names import KNOWN, plain
from ownhand.datafiles.tables.numbers import is_number
from ownhand.datafiles.tables.table import Cells, Table

Row: TypeAlias = tuple[Place, list[str]]
"""A line number and that line's cells."""

HEAD = 40
"""The header is looked for in this many rows."""

ROWS_AT_ONCE = 2_000
"""Rows are packed into arrays as they come, where a cell takes a quarter of the memory."""


def _filled(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell.strip()]


def _usual_width(head: list[list[str]]) -> int:
    widths = [width for cells in head if (width := len(_filled(cells)))]
    return median_high(widths[len(widths) // 2 :] or [0])  # titles are in the first half


def _familiar(cells: list[str], options: ReadOptions) -> int:
    """Count the cells that are known names of columns."""
    asked = (options.user_column or "").casefold()
    known = KNOWN if is_number(asked) or not asked else KNOWN | {plain(asked)}
    return len({plain(cell) for cell in _filled(cells)} & known)


def _is_data(cell: str) -> bool:
    return is_number(cell) or is_compound(cell)


def find_header(head: list[list[str]], options: ReadOptions) -> int | None:
    """Pick the row with the most known names or, failing that, the first full row that is all words."""
    width = max(2, _usual_width(head) - 1)  # an index column may have no name
    wide = {at: _filled(cells) for at, cells in enumerate(head) if len(_filled(cells)) >= width}
    ranks = {at: (_familiar(cells, options), len(cells)) for at, cells in wide.items()}
    if ranks and ranks[best := max(ranks, key=ranks.__getitem__)][0]:
        return best
    return next((at for at, cells in list(wide.items())[:3] if not any(map(_is_data, cells))), None)


def header_strength(head: list[list[str]], options: ReadOptions) -> tuple[bool, int, int]:
    """Rank a way of splitting lines into cells: by a known name in its header, that header's width, and its numbers."""
    if (at := find_header(head, options)) is not None:
        return _familiar(head[at], options) > 0, len(_filled(head[at])), 0
    return False, 0, sum(_is_data(cell) for cells in head[-3:] if len(cells) > 1 for cell in cells)


def to_table(rows: Iterator[Row], options: ReadOptions, dataset: Dataset, delimiter: str = ",") -> Table:
    head = list(islice(rows, HEAD))
    grid = [cells for _, cells in head]
    if _usual_width(grid) < 2:
        raise DataError("The file holds no table: it needs a column of users, and columns of measurements.")
    at = find_header(grid, options)
    if at is None:
        header = [str(column + 1) for column in range(max(map(len, grid)))]
        dataset.notes.append("There is no header row, so the columns are named 1, 2, 3 and so on.")
    else:
        header = [name.strip() for name in grid[at]]

    def data() -> Iterator[Row]:
        for line, cells in chain(head[0 if at is None else at + 1 :], rows):
            if len(cells) > len(header) and _filled(cells[len(header) :]):
                dataset.skip(line, "more cells than the header has")
            elif cells and cells[0].strip() == header[0] and [cell.strip() for cell in cells] == header:
                dataset.skip(line, "the header again")
            elif "".join(cells).strip():
                yield line, cells[: len(header)]

    return Table(header, *fill_table(data(), len(header)), options.decimal, delimiter)


def fill_table(rows: Iterable[Row], width: int = 0) -> tuple[Cells, list[Place]]:
    """Give the cells, with short rows padded, and each row's line number."""
    rows = iter(rows)
    blocks, lines = [], []
    while batch := list(islice(rows, ROWS_AT_ONCE)):
        width = max(width, *(len(cells) for _, cells in batch))
        blocks.append(np.array([cells + [""] * (width - len(cells)) for _, cells in batch], np.dtypes.StringDType()))
        lines += [line for line, _ in batch]
    table = np.zeros((len(lines), width), np.dtypes.StringDType())
    while blocks:
        block = blocks.pop()
        start = len(blocks) * ROWS_AT_ONCE
        table[start : start + len(block), : block.shape[1]] = block
    return table, lines
