"""One pair of successive keys (a digraph) a row, with the first key's hold and the time to the second."""

import re

import numpy as np

from ownhand.datafiles.dataset import DataError, Dataset
from ownhand.datafiles.layouts.keystrokes.keys import read_keys
from ownhand.datafiles.layouts.keystrokes.samples import add_typings
from ownhand.datafiles.layouts.keystrokes.typings import RowFault, Typing
from ownhand.datafiles.options import ReadOptions
from ownhand.datafiles.tables import names
from ownhand.datafiles.tables.groups import group_rows
from ownhand.datafiles.tables.labels import Rows
from ownhand.datafiles.tables.table import Table
from ownhand.datafiles.tables.units import to_milliseconds

_FIRST = {"key1", "k1", "firstkey", "fromkey", "keyfrom", "prevkey", "previouskey"}
_SECOND = {"key2", "k2", "secondkey", "tokey", "keyto", "nextkey"}
_HOLD = "du(key1key1|11)|(h|ht|hold|dwell)(time)?(key1|1)?"
_DOWN_DOWN, _UP_DOWN, _UP_UP = (
    f"({spellings})(time|latency)?(key1key2|12)?"
    for spellings in ("dd|pp|downdown|presspress", "ud|rp|updown|releasepress", "uu|rr|upup|releaserelease")
)


def fits(table: Table) -> bool:
    return table.first(_FIRST) is not None and table.first(_SECOND) is not None


def read(rows: Rows, options: ReadOptions, dataset: Dataset) -> None:
    table = rows.table
    hold, down_down, up_down, up_up = (_column(table, name) for name in (_HOLD, _DOWN_DOWN, _UP_DOWN, _UP_UP))
    gap = up_down if down_down is None else down_down
    if hold is None or gap is None:
        raise DataError(
            "Pairs of keys need the first key's hold in a column named H, and one named DD (press to press) or UD "
            "(release to press). To read the columns as a plain vector, pass --features."
        )
    groups = group_rows(rows, options, "typing", session_suffices=any(rows.sessions))
    firsts, seconds = (read_keys(table, table.named(spellings)[0]) for spellings in (_FIRST, _SECOND))
    dataset.notes.append("Read one pair of keys a row.")
    times = table.numbers([hold, gap])
    factor = to_milliseconds(times[:, 0], options, dataset)
    holds, gaps = times.T * factor
    if down_down is None:
        gaps = gaps + holds
    second_holds = holds - gaps + (np.nan if up_up is None else table.numbers([up_up])[:, 0] * factor)

    def typing(group: list[int]) -> Typing | RowFault:
        """Chain the pairs. Where one is missing or unreadable, the gap is marked as no part of the rhythm."""
        presses: list[tuple[str, float, float]] = []
        breaks = set()
        for row in (row for row in group if gaps[row] >= 0):
            down = presses[-1][1] if presses else 0
            if presses and presses[-1][0] == firsts[row]:
                presses.pop()
            elif presses:
                breaks.add(len(presses))
                down += 1000  # the gap is marked as edited, so its length isn't used
            presses += [(firsts[row], down, holds[row]), (seconds[row], down + gaps[row], second_holds[row])]
        if not presses:
            return RowFault(group[0], f"{table.name(gap)} isn't a length of time")
        keys, downs, held = zip(*presses, strict=True)
        return Typing(rows.users[group[0]], np.array(downs), np.add(downs, held), list(keys), breaks)

    add_typings(rows, groups, list(map(typing, groups)), options, dataset)


def _column(table: Table, pattern: str) -> int | None:
    return next((column for column in table.free() if re.fullmatch(pattern, names.plain(table.header[column]))), None)
