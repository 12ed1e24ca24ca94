import base64
import gzip
import json
import sys
from contextlib import suppress

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ownhand.datafiles.dataset import DataError, Skipped
from ownhand.datafiles.options import ReadOptions
from ownhand.datafiles.reading import read_dataset
from ownhand.errors import OwnhandError
from tests.support.manual import blocks
from tests.support.tables import CMU_PHRASE, as_csv, event_rows, timing_rows, vector_rows, write

LAYOUTS = {
    "vectors": vector_rows(),
    "timings": timing_rows(),
    "events": event_rows({user: ["a, b;c"] * 3 for user in ("007", "NA", "ada")}),
}


def content_of(dataset):
    return dataset.inputs, {user: [entry.sample for entry in entries] for user, entries in dataset.people.items()}


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def with_decimal_commas(rows):
    return [[str(cell).replace(".", ",") if isinstance(cell, float) else cell for cell in row] for row in rows]


SAVED_AS = {
    "semicolons and decimal commas": lambda rows: as_csv(with_decimal_commas(rows), ";"),
    "quoted decimal commas": lambda rows: as_csv(with_decimal_commas(rows)),
    "tabs": lambda rows: as_csv(rows, "\t"),
    "Windows": lambda rows: "\ufeff" + as_csv(rows).replace("\n", "\r\n"),
    "UTF-16": lambda rows: as_csv(rows, "\t").encode("utf-16"),
    "title rows": lambda rows: "Study; week 1, all\n\n" + as_csv([["User:", "lab"], [], *rows], ";"),
    "empty rows": lambda rows: as_csv([*rows[:2], [], [""] * len(rows[0]), [" "], *rows[2:], []]),
    "capitals": lambda rows: as_csv([[f"{name.upper()} " for name in rows[0]], *rows[1:]]),
    "an index": lambda rows: as_csv([[n - 1 if n else "", *row] for n, row in enumerate(rows)]),
    "two files joined": lambda rows: as_csv([*rows[:3], rows[0], *rows[3:]]),
    "totals": lambda rows: as_csv([*rows, ["Total", *rows[1][1:]]]),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("habit", SAVED_AS)
def test_the_way_a_table_is_saved_changes_nothing(read, layout, habit):
    clean = content_of(read(LAYOUTS[layout]))
    assert list(clean[1]) == ["007", "NA", "ada"]
    assert content_of(read(SAVED_AS[habit](LAYOUTS[layout]))) == clean


@pytest.mark.parametrize("layout", LAYOUTS)
def test_gzip_and_workbooks_give_the_same(read, tmp_path, layout):
    rows = LAYOUTS[layout]
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Data")
    for row in [["Study"], [], *rows]:
        sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    clean = content_of(read(rows))
    assert content_of(read_dataset(tmp_path / "book.xlsx")) == clean
    assert content_of(read(gzip.compress(as_csv(rows).encode()), "DATA.CSV.GZ")) == clean


@pytest.mark.parametrize("layout", ["vectors", "events"])
def test_flat_json_lines_give_the_same(read, layout):
    header, *rows = LAYOUTS[layout]
    lines = json_lines(dict(zip(header, row, strict=True)) for row in rows)
    assert content_of(read(lines, "data.jsonl")) == content_of(read(LAYOUTS[layout]))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", [lambda s: s, lambda s: {"sample": s}, lambda s: {"samples": [s]}])
def test_json_lines_may_hold_what_the_api_takes(read, layout, shape):
    inputs, people = content_of(read(LAYOUTS[layout]))
    lines = json_lines({"user": user, **shape(sample)} for user, samples in people.items() for sample in samples)
    assert content_of(read(lines, "data.jsonl", phrase=inputs.get("typing", {}).get("phrase"))) == (inputs, people)


def test_a_line_may_hold_several_inputs_and_bad_lines_are_skipped(read):
    good = {"user": 1, "face": [0.5, 1], "finger": {"record": "AAAA"}}
    dataset = read(json_lines([good, good | {"face": [1]}, good]) + '{"user": 2,\n', "data.jsonl")
    assert dataset.inputs == {"face": {"kind": "vector", "size": 2}, "finger": {"kind": "fingerprint"}}
    assert [entry.place for entry in dataset.people["1"]] == [1, 3]
    assert [skipped.place for skipped in dataset.skipped] == [2, 4]


TIMINGS = "H.a,DD.a.b,UD.a.b,H.b,user\n"


@pytest.mark.parametrize("row", ["0.08,0.2,0.12,0.09,ada", "80,200,120,90,ada", "80000,200000,120000,90000,ada"])
def test_timings_become_key_events_in_milliseconds(read, row):
    assert read(TIMINGS + row).people["ada"][0].sample == {"typing": [{"down": 0, "up": 80}, {"down": 200, "up": 290}]}


def test_numbered_presses_and_releases_are_one_typing_a_row(read):
    dataset = read("user,press-0,press-1,release-0,release-1\nada,5000,5200,5080,5290\nada,0,200,80,x")
    assert dataset.people["ada"][0].sample == {"typing": [{"down": 0, "up": 80}, {"down": 200, "up": 290}]}
    assert dataset.skipped == [Skipped(3, "release-1 isn't a number")]


def test_up_to_down_times_serve_without_down_to_down(read):
    assert read("user,H.a,UD.a.b,H.b\nada,80,-20,90").people["ada"][0].sample["typing"][1] == {"down": 60, "up": 150}


def test_the_phrase_comes_from_the_column_names(read):
    assert read(timing_rows()).inputs == {"typing": {"kind": "keystroke", "phrase": CMU_PHRASE}}
    numbered = timing_rows(keys=list("12345"))
    assert len(read(numbered).inputs["typing"]["phrase"]) == 5
    assert read(numbered, phrase="hello").inputs["typing"]["phrase"] == "hello"
    with pytest.raises(DataError, match="--phrase has 2 characters"):
        read(numbered, phrase="hi")


@pytest.mark.parametrize("rows", [timing_rows(keys=list("words")), vector_rows(size=12)])
def test_columns_in_another_order_give_the_same(read, rows):
    assert content_of(read([row[::-1] for row in rows])) == content_of(read(rows))


def test_impossible_rows_are_skipped_by_line_and_cause(read):
    rows = ["80,200,120,90,ada", "", "-5,200,205,90,ada", "80,-9,0,90,ada", "80,n/a,0,90,ada", "80,200,120,90,"]
    dataset = read("Title\n" + TIMINGS + "\n".join([*rows, "80,9e9,0,90,ada", "80,2,0,1,90,ada"]))
    assert [entry.place for entry in dataset.people["ada"]] == [3]
    assert dataset.skipped == [
        Skipped(5, "a key is released before it is pressed, or at the same time"),
        Skipped(6, "a key is pressed before the one that it follows"),
        Skipped(7, "DD.a.b isn't a number"),
        Skipped(8, "no user"),
        Skipped(9, "the typing lasts 60 seconds or more"),
        Skipped(10, "more cells than the header has"),
    ]


def test_bookkeeping_never_becomes_a_feature_unasked(read):
    header = ["Person", "Session No", "Date", "deviceId", "counter", "note", "pitch", "energy"]
    rows = [header, *(["ada", 1, 20240102, 7, n, "fine", 0.5 * n, 3] for n in range(8))]
    dataset = read(rows)
    assert dataset.people["ada"][1].sample == {"vector": [0.5, 3]}
    assert "Columns left out: Date, deviceId, counter, note." in dataset.notes
    assert read(rows, features=["e*", "session no"]).people["ada"][0].sample == {"vector": [3, 1]}
    assert read(rows, ignore=["pitch"]).people["ada"][0].sample == {"vector": [3]}


def test_a_feature_with_units_in_its_cells_is_not_quietly_dropped(read):
    with pytest.raises(DataError, match="weight isn't a number"):
        read("user,height,weight\nada,1.5,60 kg\nada,1.5,61 kg")


@pytest.mark.parametrize(
    ("content", "message", "settled_by"),
    [
        ("user,subject,f0\na,b,1", "--user-column", {"user_column": "Subject"}),
        ("who,f0,f1\n1,0.5,0.5\n2,0.5,0.5", "--user-column", {"user_column": "who"}),
        ("0.5,0.25,1\n0.5,0.75,2", "--user-column", {"user_column": "3"}),
        (TIMINGS + "3,9,6,3,ada", "--unit", {"unit": "ms"}),
        ('user,f0\nada,"1,234"', "Line 2: 1,234 .* --decimal", {"decimal": "comma"}),
        ("user;f0\nada;1.234", "--decimal", {"decimal": "point"}),
        ("user,f0\nJosé,1".encode("cp1252"), "--encoding", {"encoding": "cp1252"}),
        ("user,run,down,up\nada,1,0,90", "--sample-column", {"sample_column": "run", "text": "own"}),
        ("user,sample,down,up\nada,1,0,90\nbob,1,0,80", "--text", {"text": "shared"}),
    ],
)
def test_what_is_ambiguous_names_the_option_that_settles_it(read, content, message, settled_by):
    with pytest.raises(DataError, match=message):
        read(content)
    assert read(content, **settled_by).people


def test_negatives_in_accounting_formats_are_read(read):
    assert read("user,f0,f1\nada,(0.5),1.25-").people["ada"][0].sample == {"vector": [-0.5, -1.25]}


def test_integers_that_pandas_wrote_as_floats_are_integers(read):
    dataset = read("user,sample,keycode,down,up\n7.0,1.0,65.0,0,90\n7.0,1.0,32.0,200,290", text="free")
    assert [event["key"] for event in dataset.people["7"][0].sample["typing"]] == ["a", " "]


def test_columns_that_only_resemble_a_key_logs_leave_vectors_alone(read):
    header, *rows = vector_rows(size=16)
    extra = [[f"k{n}", ["train", "test"][n % 2], ["up", "down"][n % 2], "" if n else 70] for n in range(len(rows))]
    described = [[*header, "code", "type", "stairs", "weight"], *map(list.__add__, rows, extra)]
    assert content_of(read(described)) == content_of(read([header, *rows]))


def test_thousands_marks_are_read_once_another_cell_shows_the_decimal_mark(read):
    assert read("user;f0;f1\nada;1.234;−2.000,5").people["ada"][0].sample == {"vector": [1234, -2000.5]}


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ({"a": ["hello"] * 3, "b": ["hello", "hello", "help"]}, {"kind": "keystroke", "phrase": "hello"}),
        ({"a": ["hello"] * 3, "b": ["secret"] * 3}, {"kind": "keystroke"}),
        ({"a": ["one", "two", "three"], "b": ["one", "two", "three"]}, {"kind": "free_text"}),
    ],
)
def test_the_keys_show_what_kind_of_text_it_is(read, texts, expected):
    assert read(event_rows(texts)).inputs == {"typing": expected}


@pytest.mark.parametrize(
    "keys",
    [
        ["SHIFT", "A", "x", "BKSP", "b"],
        ["A", "x", "BKSP", "b", "Return"],
        ["x", "A", "Home", "Delete", "End", "b"],
    ],
)
def test_a_password_is_aligned_as_the_recorder_would_and_loses_its_keys(read, keys):
    rows = [
        ["user", "sample", "key", "down", "up"],
        *(["ada", 1, k, 200 * n, 200 * n + 90] for n, k in enumerate(keys)),
    ]
    typing = read(rows, text="own").people["ada"][0].sample["typing"]
    assert typing == [{"down": 0, "up": 90}, {"down": 0, "up": 90, "edited": True}]


def test_a_password_in_one_row_loses_its_enter(read):
    shared, own = (read(timing_rows(), text=text).people["ada"][0].sample["typing"] for text in ("shared", "own"))
    assert own == shared[:-1]


def test_the_manuals_examples_are_read_as_it_says(read):
    timings, events, points, vectors = blocks("docs/reference/data-files.md", "csv")
    assert read(points).inputs == {"signature": {"kind": "signature"}}
    assert read(timings).inputs == {"typing": {"kind": "keystroke", "phrase": "open"}}
    assert [event["key"] for event in read(events, text="free").people["ada"][0].sample["typing"]] == ["Shift", "T"]
    assert read(vectors).people["ada"][0].sample == {"vector": [-0.68, 2.24, 0.339]}
    lines = read(*blocks("docs/reference/data-files.md", "json"), "data.jsonl", text="own")
    assert [list(entry.sample) for entry in lines.people["ada"]] == [["face"], ["face", "typing"]]


def test_a_missing_release_is_kept_but_a_bad_press_costs_its_sample(read):
    dataset = read("user,sample,down,up\na,1,0,90\na,1,200,\na,2,0,90\na,2,oops,300", text="own")
    assert [entry.sample["typing"] for entry in dataset.people["a"]] == [[{"down": 0, "up": 90}, {"down": 200}]]
    assert [skipped.place for skipped in dataset.skipped] == [5]


def test_presses_and_releases_may_have_rows_of_their_own(read):
    log = [("keydown", 65, 0), ("keydown", 66, 50), ("keydown", 66, 80), ("keyup", 65, 90), ("keyup", 66, 150)]
    dataset = read([["user", "trial", "event", "keyCode", "timestamp"], *(["a", 1, *row] for row in log)], text="free")
    typing = [{"key": "a", "down": 0, "up": 90}, {"key": "b", "down": 50, "up": 150}]
    assert [entry.sample["typing"] for entry in dataset.people["a"]] == [typing]


def test_samples_numbered_anew_in_each_session_stay_apart(read):
    dataset = read("user,day,rep,down,up\na,1,1,0,90\na,2,1,0,80", text="own")
    assert [entry.session for entry in dataset.people["a"]] == ["1", "2"]


def test_impostor_rows_are_kept_apart(read):
    dataset = read("user,genuine,f0\nada,TRUE,1\nada,0,2\nada,maybe,3")
    assert [[entry.place for entry in group["ada"]] for group in (dataset.people, dataset.attacks)] == [[2], [3]]
    assert [skipped.place for skipped in dataset.skipped] == [4]


def folder_of(path, *names):
    for name in names:
        (path / name).parent.mkdir(exist_ok=True)
        (path / name).write_text(name)
    return path


def places(dataset):
    return {user: [entry.place for entry in entries] for user, entries in dataset.people.items()}


def test_prints_are_grouped_by_their_names(tmp_path):
    folder = folder_of(tmp_path, "01_10.png", "01_2.PNG", "01_2.iso", "a_b_1.iso", "stray.png", "notes.txt", ".hidden")
    dataset = read_dataset(folder, ReadOptions(dpi=569))
    assert places(dataset) == {"01": ["01_2.PNG", "01_10.png"], "a_b": ["a_b_1.iso"]}
    assert dataset.people["01"][0].sample == {"finger": {"image": base64.b64encode(b"01_2.PNG").decode(), "dpi": 569}}
    assert dataset.people["a_b"][0].sample == {"finger": {"record": base64.b64encode(b"a_b_1.iso").decode()}}
    assert [skipped.place for skipped in dataset.skipped] == ["notes.txt", "stray.png"]
    assert places(read_dataset(folder, ReadOptions(prints="records")))["01"] == ["01_2.iso"]


def test_prints_are_grouped_by_their_folders_unless_the_names_disagree(tmp_path):
    folder = folder_of(tmp_path, "ada/left_1.png", "ada/left_2.png", "bob/scan.wsq")
    assert list(read_dataset(folder).people) == ["ada", "bob"]
    folder_of(folder, "ada/right_1.png", "ada/right_2.png")
    with pytest.raises(DataError, match="--group-by"):
        read_dataset(folder)
    assert list(read_dataset(folder, ReadOptions(group_by="name")).people) == ["ada-left", "ada-right"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"", "no table"),
        ("a.csv", b"user,f0\n", "no rows"),
        ("a.csv", b'user,f0\na,1\n"b\n' + b"c,1\n" * 99, "Line 3: a quotation mark"),
        ("a.csv.gz", gzip.compress(b"user,f0\na,1\n")[:-9], "damaged"),
        ("a.xlsx", b"user,f0\na,1\n", "damaged"),
        ("a.json", b'[{"user": 1}', "isn't valid JSON"),
        ("a.csv", b"user,\x1b[2J\na,b\n", r"some of: user, \\x1b"),
        ("a.xls", b"", "Save a.xls as"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(read, name, content, message):
    with pytest.raises(DataError, match=message):
        read(content, name)


def test_a_missing_extra_says_what_to_install(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(OwnhandError, match=r"openpyxl.*\[data\]"):
        read(b"", "a.xlsx")


junk = st.sampled_from(
    ["", " ", "-1", "0", "1e999", "1e308", "nan", "1,5", "١", '"', "[1]", "[{}]", "up", "user", "\0", "H.a"]
)
json_values = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["down", "up", "key", "image"]), inner),
    max_leaves=6,
)


def assert_reads_or_refuses(path):
    with suppress(DataError):
        json.dumps(content_of(read_dataset(path)), allow_nan=False)


@given(st.sampled_from(list(LAYOUTS)), st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6), junk), max_size=8))
def test_a_damaged_table_gives_finite_samples_or_a_clear_error(tmp_path_factory, layout, damage):
    rows = [list(row) for row in LAYOUTS[layout]]
    for row, column, cell in damage:
        rows[row][column % len(rows[row])] = cell
    assert_reads_or_refuses(write(tmp_path_factory.getbasetemp() / "damaged.csv", rows))


@settings(max_examples=60)
@given(st.lists(st.dictionaries(st.sampled_from(["user", "x", "sample", "samples"]), json_values), max_size=4))
def test_any_json_gives_finite_samples_or_a_clear_error(tmp_path_factory, records):
    path = tmp_path_factory.getbasetemp() / "any.jsonl"
    path.write_text(json_lines({"user": "ada"} | record for record in records))
    assert_reads_or_refuses(path)


@pytest.mark.parametrize(
    ("name", "declared", "users", "samples", "skipped"),
    [
        ("keystroke/cmu.csv", {"kind": "keystroke", "phrase": ".tie5Roanl\n"}, 51, 20_400, 0),
        ("keystroke/iiitbh.csv", {"kind": "keystroke", "phrase": ".xat17padn\n"}, 12, 1_800, 0),
        ("keystroke/bksd-phrase.csv", {"kind": "keystroke", "phrase": "abcdefghijklmnop"}, 35, 13_492, 272),
        ("keystroke/greyc-web.csv.gz", {"kind": "keystroke"}, 52, 5_041, 0),
        ("keystroke/aalto.csv.gz", {"kind": "free_text"}, 900, 13_500, 0),
        ("vector/zju-gait.csv.gz", {"kind": "vector", "size": 59}, 153, 14_277, 0),
        ("vector/lfw-faces.csv.gz", {"kind": "vector", "size": 512}, 158, 1_580, 0),
        ("fingerprint/fvc2002-db1", {"kind": "fingerprint"}, 10, 80, 0),
        ("fingerprint/uareu", {"kind": "fingerprint"}, 30, 240, 0),
    ],
)
def test_public_data_loads_as_it_is(data_dir, name, declared, users, samples, skipped):
    dataset = read_dataset(data_dir / name)
    assert list(dataset.inputs.values()) == [declared]
    assert (len(dataset.people), sum(map(len, dataset.people.values()))) == (users, samples)
    assert len(dataset.skipped) == skipped
