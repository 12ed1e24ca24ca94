"""Adding the typings of a key log, unless it mixes up several texts."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby
from statistics import mode

from ownhand.datafiles.dataset import DataError, Dataset, listing
from ownhand.datafiles.layouts.keystrokes.typings import RowFault, Typing, define_typing
from ownhand.datafiles.options import ReadOptions
from ownhand.datafiles.tables import names
from ownhand.datafiles.tables.labels import Rows
from ownhand.datafiles.tables.table import Table
from ownhand.inputs.keys.events import MAX_EVENTS

SHORTEST_TEXT = 4
FEWEST_REPEATS = 3
"""A user who typed a text this often was asked to. Fewer may be typing mistakes."""
PIECE_KEYS = 250
"""A typing that is too long for the service is cut into samples of about this many keys."""
GROUPS_CHECKED = 200


def add_typings(
    rows: Rows,
    groups: list[list[int]],
    found: Sequence[Typing | RowFault],
    options: ReadOptions,
    dataset: Dataset,
) -> None:
    """Declare the input and add each group's typing. Faulty groups are skipped."""
    table = rows.table
    for column in table.free():
        if _joins_typings(table, column, groups[:: max(1, len(groups) // GROUPS_CHECKED)]):
            remedy = "add it to --sample-column, after a comma, if it is all one text or free text"
            raise _several_texts(table, column, remedy)
    firsts, typings = [], []
    for group, typing in zip(groups, found, strict=True):
        if isinstance(typing, Typing):
            pieces = typing.cut(PIECE_KEYS) if len(typing.downs) > MAX_EVENTS else [typing]
            typings += pieces
            firsts += [group[at * len(group) // len(pieces)] for at in range(len(pieces))]
        else:
            dataset.skip(table.lines[typing.row], f"{typing.cause}, so the whole sample is left out")
    if not typings:
        return
    dataset.inputs["typing"], values = define_typing(typings, options, dataset)
    for column in table.free() if dataset.inputs["typing"]["kind"] != "free_text" else ():
        if _tells_texts_apart(table, column, firsts, typings):
            raise _several_texts(table, column, "pass --text free")
    for row, value in zip(firsts, values, strict=True):
        dataset.add(rows.entry(row, {"typing": value}))


def _joins_typings(table: Table, column: int, groups: list[list[int]]) -> bool:
    """Tell whether a column divides many of the groups into a few unbroken runs, each long enough to be a text."""

    def divides(cells: list[str]) -> bool:
        runs = [len(list(run)) for _, run in groupby(cells)]
        return 1 < len(runs) == len(set(cells)) and min(runs) >= SHORTEST_TEXT

    if names.plain(table.header[column]) in names.TIME | names.DATE:
        return False
    return 4 * sum(divides(table.cells[group, column].tolist()) for group in groups) > len(groups)


def _tells_texts_apart(table: Table, column: int, firsts: list[int], typings: list[Typing]) -> bool:
    """Tell whether most users repeat one text under one of the column's values, and another under another."""
    texts = defaultdict[tuple[str, str], list[str]](list)
    for cell, typing in zip(table.cells[firsts, column].tolist(), typings, strict=True):
        texts[typing.user, cell].append(typing.text)
    is_named_so = names.names_text(table.header[column])  # without keys, texts of one length look the same
    repeated = {
        (user, cell if is_named_so and "?" in mode(typed) else mode(typed))
        for (user, cell), typed in texts.items()
        if typed.count(mode(typed)) >= max(FEWEST_REPEATS, len(typed) / 2)
    }
    counts = Counter(user for user, _ in repeated)
    return 2 * sum(count > 1 for count in counts.values()) > len({typing.user for typing in typings})


def _several_texts(table: Table, column: int, remedy: str) -> DataError:
    name, values = table.name(column), list(dict.fromkeys(table.peek(column)))
    return DataError(
        f"The column {name!r} tells apart typings that would be mixed up: it holds {listing(values, 4)}. Read one at "
        f"a time, as in --where {f'{name}={values[0]}'!r}, or {remedy}. If it means nothing, pass --ignore {name!r}."
    )
