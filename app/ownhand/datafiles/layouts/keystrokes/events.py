"""One key a row, with its press and release, or one press or release a row."""

from collections.abc import Sequence
from statistics import mode
from typing import TypeAlias

import numpy as np

from ownhand.datafiles.dataset import DataError, Dataset
from ownhand.datafiles.layouts.keystrokes.fields import add_forms, field_column
from ownhand.datafiles.layouts.keystrokes.keys import read_keys
from ownhand.datafiles.layouts.keystrokes.samples import add_typings
from ownhand.datafiles.layouts.keystrokes.touch import read_touch, touch_at
from ownhand.datafiles.layouts.keystrokes.typings import RowFault, Typing
from ownhand.datafiles.options import ReadOptions
from ownhand.datafiles.tables import names
from ownhand.datafiles.tables.groups import group_rows, sample_columns
from ownhand.datafiles.tables.labels import Rows
from ownhand.datafiles.tables.table import Table
from ownhand.datafiles.tables.units import Times, gap_unit, read_times, to_milliseconds

Presses: TypeAlias = tuple[Times, Times, dict[int, str]]
"""Each row's press time, which is NaN if it isn't a press, its hold, and what is wrong with the faulty rows."""

NO_KEY = "Unidentified"
NARROW = 12
"""A key log has few columns. Beside more than this, a column named `key` or `code` may be an id."""

_MISSING = {"", "na", "n/a", "nan", "nat", "null", "none"}
_PRESS = names.DOWN | {"d", "p", "kd", "dn"}
_RELEASE = names.UP | {"u", "r", "ku"}
_ECHOES = {"keypress", "input", "beforeinput"}
"""A browser fires these between a key's `keydown` and `keyup`."""


def fits(table: Table) -> bool:
    """Signs of a key log are enough, so that one with a column missing is refused, and not read as vectors."""
    has_down, has_up = (table.first(spellings) is not None for spellings in (names.DOWN, names.UP))
    has_keys = table.first(names.KEY, names.KEY_CODE) is not None
    if (has_down and has_up) or (has_keys and (has_down or has_up)):
        return True
    is_narrow = len(table.free()) <= NARROW
    has_time = table.first(names.EVENT_TIME) is not None
    if _worded_action_column(table) is not None and (has_keys + has_time + is_narrow >= 2):
        return True
    if has_keys:
        return is_narrow and (has_time or table.first(names.HOLD) is not None or _action_column(table) is not None)
    # Summaries have such names too, as in `hold_time, release_time`, but they have one row a sample.
    samples = (table.cells[:, column] for column in sample_columns(table))
    return (has_down or has_up) and any(2 * (cells[1:] == cells[:-1]).sum() >= len(cells) for cells in samples)


def read(rows: Rows, options: ReadOptions, dataset: Dataset) -> None:
    def typings(groups: list[list[int]]) -> list[Typing | RowFault]:
        return typings_of(rows.table, groups, [rows.users[group[0]] for group in groups], options, dataset)

    samples = group_rows(rows, options, "typing")
    if (column := field_column(rows.table)) is None:
        add_typings(rows, samples, typings(samples), options, dataset)
    else:
        add_forms(rows, column, samples, typings, options, dataset)


def typings_of(
    table: Table, groups: list[list[int]], users: Sequence[str], options: ReadOptions, dataset: Dataset
) -> list[Typing | RowFault]:
    """Give the typing in each group of rows, or else what is wrong with the group."""
    action = _action_column(table) if table.first(names.UP, names.HOLD) is None else None
    keys = None if (column := table.first(names.KEY, names.KEY_CODE)) is None else read_keys(table, column)
    is_hold_given = action is None and table.first(names.UP) is None
    downs, holds, faults = _keys_times(table, groups) if action is None else _paired_times(table, action, groups, keys)
    dataset.notes.append(f"Read one {'key' if action is None else 'press or release'} at a time.")
    factor = to_milliseconds(holds, options, dataset)
    downs = downs * (gap_unit(downs, groups, factor) if is_hold_given and not options.unit else factor)
    ups = downs + holds * factor
    marks = [] if (column := table.first({"edited"})) is None else table.text(column)
    edits = {row for row, mark in enumerate(marks) if mark.casefold() in ("true", "1")}
    touch = read_touch(table, keys if keys and NO_KEY not in keys else None, dataset)

    def typing(user: str, group: list[int]) -> Typing | RowFault:
        if faults and (bad := next((row for row in group if row in faults), None)) is not None:
            return RowFault(bad, faults[bad])
        presses = np.array(group)[~np.isnan(downs[group])]
        if not len(presses):
            return RowFault(group[0], "no key is pressed")
        # Events that are aligned to an edited text are in its order, which isn't that of time.
        edited = {at for at, row in enumerate(presses.tolist()) if row in edits} if edits else set()
        if not edited:
            presses = presses[np.argsort(downs[presses], kind="stable")]
        pressed = [keys[row] for row in presses.tolist()] if keys else []
        named = pressed if set(pressed) - {NO_KEY} else None
        return Typing(user, downs[presses], ups[presses], named, edited, touch_at(touch, presses))

    return list(map(typing, users, groups))


def _keys_times(table: Table, groups: list[list[int]]) -> Presses:
    down, up = table.first(names.DOWN, names.EVENT_TIME), table.first(names.UP, names.HOLD)
    if down is None or up is None:
        raise DataError(
            "Key events need the times of press and release, under names such as down and up, or a row for each, with "
            "the columns event, key and time. To read the columns as a plain vector, pass --features."
        )
    is_hold = names.plain(table.header[up]) in names.HOLD
    times = read_times(table, [down] if is_hold else [down, up], groups)
    if is_hold:
        times = np.column_stack([times, read_times(table, [up])])
    faults = {
        row: table.not_a_number([down, up], times[row])
        for row in np.flatnonzero(np.isnan(times).any(axis=1)).tolist()
        if np.isnan(times[row, 0]) or table.cells[row, up].strip().casefold() not in _MISSING
    }
    downs, ends = times.T
    return downs, ends if is_hold else ends - downs, faults


def _worded_action_column(table: Table) -> int | None:
    """Find, under any name, the column that says `down` and `up` in some words."""
    for column in table.free():
        words = {names.plain(cell[:20]) for cell in table.cells[:100, column].tolist()}
        if words & _PRESS and words & _RELEASE and len(words - _PRESS - _RELEASE - _ECHOES) < len(words) / 2:
            return column
    return None


def _action_column(table: Table) -> int | None:
    """Find the column that tells presses from releases, in words or by any two codes."""
    coded = (column for column in table.named(names.ACTION) if len(set(table.spread(column, 100))) == 2)
    return next(coded, None) if (worded := _worded_action_column(table)) is None else worded


def _paired_times(table: Table, action: int, groups: list[list[int]], keys: list[str] | None) -> Presses:
    """Give each press its key's next release."""
    actions = [names.plain(cell) if cell[:1].isalpha() else cell for cell in table.text(action)]
    time = table.first(names.EVENT_TIME, names.DATE)
    if time is None and len(others := [c for c in table.free() if not names.is_bookkeeping(table.header[c])]) == 1:
        time = others[0]
    if time is None or keys is None:
        raise DataError(f"Presses and releases need a column named {'time' if keys else 'key'}, to be paired.")
    times = read_times(table, [time], groups)[:, 0]
    groups = [sorted(group, key=times.__getitem__) for group in groups]
    press, release = _PRESS - _ECHOES if "keydown" in actions else _PRESS, _RELEASE
    if not release & set(actions):  # Loggers disagree on whether 0 is a press, but a typing begins with one.
        press = frozenset([mode(actions[group[0]] for group in groups)])
        release = frozenset([mode([code for code in actions if code not in press] or [""])])

    downs, holds = np.full((2, len(times)), np.nan)
    faults = {}
    for group in groups:
        held: dict[str, int] = {}
        for row in group:
            key = keys[row].lower()  # Shift may be let go first
            if np.isnan(times[row]):
                faults[row] = f"{table.name(time)} isn't a number"
            elif actions[row] in release:
                if (pressed := held.pop(key, None)) is not None:
                    holds[pressed] = times[row] - times[pressed]
            elif actions[row] not in press:
                if actions[row] not in _ECHOES:
                    faults[row] = f"{table.name(action)} is neither down nor up"
            elif key != next(reversed(held), None):  # the latest key to go down repeats while it is held
                held.pop(key, None)
                held[key], downs[row] = row, times[row]
    return downs, holds, faults
