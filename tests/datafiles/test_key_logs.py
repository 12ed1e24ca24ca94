"""Typing as loggers save it."""

import json
from datetime import datetime, timedelta
from itertools import pairwise

import pytest

from ownhand.datafiles.dataset import DataError
from ownhand.datafiles.reading import read_dataset
from tests.support.tables import as_csv, event_rows

TEXTS = {
    "ada": ['say "hi" to me', "it's a \\ or so", "we went far"],
    "ben": ['"no" he said', "tea for two", "a b c d"],
}
HEADER, *ROWS = event_rows(TEXTS)
LOG = sorted(
    ((user, sample, times[is_up], key, is_up) for user, sample, key, *times in ROWS for is_up in (0, 1)),
    key=lambda row: row[:3],
)
TYPINGS = {(user, sample): [row[2:] for row in ROWS if row[:2] == [user, sample]] for user, sample, *_ in ROWS}


def typed(dataset):
    """Give each typing's keys and times, from its first press."""
    (name,) = dataset.inputs
    assert dataset.inputs[name] == {"kind": "free_text"} and not dataset.skipped
    typings = (entry.sample[name] for entries in dataset.people.values() for entry in entries)
    return [
        [[e["key"], *(round(e[t] - events[0]["down"]) for t in ("down", "up"))] for e in events] for events in typings
    ]


EXPECTED = list(TYPINGS.values())
NEARLY_MIDNIGHT = datetime(2026, 1, 31, 23, 59, 59)


def moment(ms):
    return NEARLY_MIDNIGHT + timedelta(milliseconds=ms)


@pytest.mark.parametrize(
    ("column", "actions"),
    [
        ("event", ["press", "release"]),
        ("direction", [0, 1]),
        ("direction", [1, 0]),
        ("is_down", [True, False]),
        ("what", ["KeyDown", "KeyUp"]),
        ("action", ["P", "R"]),
    ],
)
def test_presses_are_told_from_releases_by_any_words_or_codes(read, column, actions):
    rows = [["user", "sample", "time", "key", column], *([*row[:4], actions[row[4]]] for row in LOG)]
    assert typed(read(rows)) == EXPECTED


@pytest.mark.parametrize(
    ("column", "written"),
    [
        ("t", float),
        ("when", float),
        ("time", lambda ms: 1_700_000_000 + ms / 1000),
        ("timestamp", lambda ms: str(moment(ms))),
        ("timestamp", lambda ms: moment(ms).isoformat(timespec="milliseconds") + "Z"),
        ("date", lambda ms: moment(ms).strftime("%m/%d/%Y %I:%M:%S,%f %p")),
        ("time", lambda ms: str(moment(ms).time())),
    ],
)
def test_times_may_be_numbers_dates_or_times_of_day(read, column, written):
    rows = [[user, sample, written(time), key, ["down", "up"][is_up]] for user, sample, time, key, is_up in LOG]
    assert typed(read([["user", "sample", column, "key", "event"], *rows])) == EXPECTED


def test_holds_may_be_in_another_unit_than_presses(read):
    rows = [[*row[:3], 1_700_000_000 + row[3] / 1000, row[4] - row[3]] for row in ROWS]
    assert typed(read([["user", "sample", "key", "timestamp", "dwell"], *rows])) == EXPECTED


def test_pynputs_names_are_keys(read):
    rows = [[*row[:2], "Key.space" if row[2] == " " else repr(row[2]), *row[3:]] for row in ROWS]
    assert typed(read([HEADER, *rows])) == EXPECTED
    names = {
        "Key.shift_r": "Shift",
        "Key.ctrl_l": "Control",
        "Key.left": "ArrowLeft",
        "<97>": "1",
        "u'é'": "é",
        "'": "'",
    }
    rows = [["ada", 1, name, 200 * n, 200 * n + 90] for n, name in enumerate(names)]
    assert [key for key, *_ in typed(read([HEADER, *rows], text="free"))[0]] == list(names.values())


@pytest.mark.parametrize("delimiter", "\t,")
@pytest.mark.parametrize("order", [(0, 1, 2, 3, 4), (0, 1, 3, 4, 2), (2, 0, 1, 3, 4)])
def test_a_quotation_mark_written_without_quoting_is_a_key(read, delimiter, order):
    text = "".join(delimiter.join(str(row[at]) for at in order) + "\n" for row in [HEADER, *ROWS])
    assert typed(read(text)) == EXPECTED


def aalto_text(user):
    rows = [["PARTICIPANT_ID", "TEST_SECTION_ID", "SENTENCE", "KEYSTROKE_ID", "PRESS_TIME", "RELEASE_TIME", "LETTER"]]
    rows += [[u, n, TEXTS[u][n], at, down, up, key] for at, (u, n, key, down, up) in enumerate(ROWS) if u == user]
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def test_a_folder_of_logs_is_one_table(tmp_path):
    for user in TEXTS:
        (tmp_path / f"{user}_keystrokes.txt").write_text(aalto_text(user))
    assert typed(read_dataset(tmp_path)) == EXPECTED
    (tmp_path / "metadata.txt").write_text("PARTICIPANT_ID\tAGE\nada\t30\n")
    (tmp_path / "readme.txt").write_text("Keystrokes")
    assert [skipped.place for skipped in read_dataset(tmp_path).skipped] == ["metadata.txt", "readme.txt"]


def test_a_log_for_each_typing_needs_no_labels(tmp_path):
    for (user, sample), events in TYPINGS.items():
        (tmp_path / user).mkdir(exist_ok=True)
        rows = [HEADER[2:], *events]
        (tmp_path / user / f"{sample}.csv").write_text(as_csv([row[1:] + row[:1] for row in rows] if sample else rows))
    assert typed(read_dataset(tmp_path)) == EXPECTED


SHAPES = {
    "other names": lambda events: {"timings": [{"key": k, "press_time": d, "release_time": u} for k, d, u in events]},
    "holds": lambda events: {
        "log": [{"char": k, "downTime": d, "dwellMs": u - d, "shift": False} for k, d, u in events]
    },
    "browser events": lambda events: {
        "events": [
            {"type": kind, "key": key, "timeStamp": time}
            for key, down, up in events
            for kind, time in [("keydown", down), ("keypress", down + 1), ("input", down + 2), ("keyup", up)]
        ]
    },
    "a list for each field": lambda events: dict(zip(["keys", "downs", "ups"], zip(*events, strict=True), strict=True)),
    "Python's repr": lambda events: {"data": str([{"key": k, "down": d, "up": u} for k, d, u in events])},
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_list_of_events_is_read_and_the_columns_beside_it_are_not(read, shape):
    lines = (json.dumps({"user": user, "wpm": 61.5, **SHAPES[shape](events)}) for (user, _), events in TYPINGS.items())
    assert typed(read("\n".join(lines), "log.jsonl")) == EXPECTED


def digraph_rows():
    rows = [["participant", "session", "key1", "key2", "DU.key1.key1", "DD.key1.key2", "UU.key1.key2"]]
    for label, events in TYPINGS.items():
        for (first, down, up), (second, next_down, next_up) in pairwise(events):
            rows.append([*label, first, second, *(ms / 1000 for ms in (up - down, next_down - down, next_up - up))])
    return rows


def test_pairs_of_keys_are_chained_into_typings(read):
    rows = digraph_rows()
    assert typed(read(rows)) == EXPECTED
    del rows[3]
    events = read(rows).people["ada"][0].sample["typing"]
    assert [event["key"] for event in events] == list(TEXTS["ada"][0])
    assert [at for at, event in enumerate(events) if event.get("edited")] == [3]


def test_a_typing_too_long_for_the_service_is_cut_into_samples(read):
    entries = read(event_rows({"ada": ["many words " * 250]}), text="free").people["ada"]
    assert [len(entry.sample["typing"]) for entry in entries] == [250] * 11


@pytest.mark.parametrize("numbered_anew", [True, False])
@pytest.mark.parametrize(("column", "has_keys"), [("task", True), ("PasswordType", False)])
def test_two_phrases_are_never_mixed(read, numbered_anew, column, has_keys):
    rows = [[*HEADER, column]]
    for number, phrase in enumerate(["redkite", "bluejay"]):
        for user, sample, *rest in event_rows({user: [phrase] * 4 for user in "abcde"})[1:]:
            rows.append([user, sample if numbered_anew else sample + 4 * number, *rest, number])
    ignore = [] if has_keys else ["key"]
    with pytest.raises(DataError, match=f"'{column}' tells apart.*--where '{column}=0'"):
        read(rows, ignore=ignore)
    dataset = read(rows, ignore=ignore, where=[f"{column}=1"])
    assert dataset.inputs["typing"]["phrase"] == ("bluejay" if has_keys else "abcdefg")
    assert [len(entry.sample["typing"]) for entry in dataset.people["a"]] == [7] * 4
    assert len(read(rows, sample_column=f"sample,{column}", text="free").people["a"]) == 8


@pytest.mark.parametrize("label", ["Name", "Name,rep"])
def test_summaries_of_typings_are_vectors(read, label):
    rows = [f"0.08,0.2{n},4.5,ada" + f",{n}" * ("rep" in label) for n in range(3)]
    dataset = read("\n".join([f"hold_time,release_time,typing_speed,{label}", *rows]))
    assert dataset.people["ada"][1].sample == {"vector": [0.08, 0.21, 4.5]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("user,sample,key,time\nada,1,a,0\nada,1,b,200", "times of press and release"),
        ("user,sample,key,dwell,flight\nada,1,a,90,0\nada,1,b,80,200", "times of press and release"),
        ("user,sample,event,time\nada,1,down,0\nada,1,up,90", "column named key"),
        ("user,sample,key,down,up\nada,1,a,10:00:00,10:00:01\nada,1,b,10:00:01,10:00:01", "whole seconds"),
        ("user,session,key1,key2,latency\nada,1,a,b,90", "Pairs of keys need"),
    ],
)
def test_a_log_that_lacks_something_is_not_read_as_vectors(read, content, message):
    with pytest.raises(DataError, match=message):
        read(content)


@pytest.mark.parametrize("column", ["typing", "keys", "data"])
@pytest.mark.parametrize("mark", ";|")
def test_packed_events_are_refused_by_name_though_they_hold_more_delimiters_than_the_row(read, column, mark):
    cell = mark.join(f"{key}:{200 * at}:{200 * at + 90}" for at, key in enumerate("sesame"))
    rows = [["user", "total", column], *([user, 1090, cell] for user in ("ada", "ada", "ben", "ben"))]
    with pytest.raises(DataError, match=f"'{column}' seems to hold the samples.*'s:0:90.*which number is which"):
        read(rows)
