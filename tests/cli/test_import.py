import base64
import json
import re
import signal
import subprocess
import uuid
from contextlib import closing
from functools import partial

import pytest
from PIL import Image
from typer.testing import CliRunner

from ownhand.cli.importer import command as importing
from ownhand.cli.main import app
from ownhand.client import Client, CollectionNotFound
from ownhand.errors import OwnhandError
from tests.client.proxy import LOSE, PASS, STALL, Canned, Proxy
from tests.support.manual import blocks, run_shell
from tests.support.people import PHRASE, SIZE, TYPING, VECTOR, Person
from tests.support.server import ADMIN_KEY, OWNHAND, Site, wait_for
from tests.support.signatures import Signer, point_rows
from tests.support.tables import CMU_PHRASE, event_rows, timing_rows, vector_rows, write

USERS = ["007", "NA", "ada"]


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """The command knows only HTTP, so one database is enough."""
    with closing(Site(tmp_path_factory.mktemp("site"))) as site:
        yield site.serve()


@pytest.fixture(scope="module")
def admin(service):
    with Client(service.url, ADMIN_KEY) as client:
        yield client


@pytest.fixture
def proxy(service):
    with closing(Proxy(service.url)) as made:
        made.only = "/samples"
        yield made


@pytest.fixture
def name():
    return uuid.uuid4().hex


@pytest.fixture
def table(tmp_path):
    return lambda rows: write(tmp_path / "table.csv", rows)


@pytest.fixture
def lines(tmp_path):
    def written(rows):
        (tmp_path / "lines.jsonl").write_text("\n".join(map(json.dumps, rows)))
        return tmp_path / "lines.jsonl"

    return written


@pytest.fixture
def run(proxy, name):
    def command(file, *options, key=ADMIN_KEY, status=0):
        arguments = ["import", file, "--collection", name, "--url", proxy.url, "--key", key, "--json", *options]
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout)

    return command


@pytest.fixture
def held(admin, name):
    """Each user's samples and template version."""

    def states():
        profiles = {user.user: user.profiles.get("default") for user in admin.list_users(name)}
        return {user: profile and (profile.samples, profile.template_version) for user, profile in profiles.items()}

    return states


def test_a_file_is_enrolled_and_a_second_run_changes_nothing(run, table, admin, name, held, proxy):
    file = table(timing_rows(each=6))
    first = run(file)
    assert (first["created"], first["enrolled"], first["changed"], first["samples"]) == (True, 3, 3, 18)
    assert len(proxy.seen) == 3
    collection = admin.get_collection(name)
    assert (collection.inputs["typing"]["phrase"], collection.templates_pending) == (CMU_PHRASE, 0)
    # Not `retrained`, which leaves out whatever the service's own retraining got to first.
    assert ("collection.retrain", name) in {(act.action, act.collection) for act in admin.list_audit()}
    assert admin.retrain(name).queued == 0

    before, acts = held(), list(admin.list_audit())
    assert list(before) == USERS
    second = run(file)
    assert (second["created"], second["enrolled"], second["changed"], second["retrained"]) == (False, 3, 0, 0)
    assert (held(), list(admin.list_audit())) == (before, acts)


def test_the_summary_counts_the_templates_that_it_retrained(run, table, admin, name):
    run(table(vector_rows()))
    admin.put_collection(name, network={"seed": 1})  # which dates every template, and queues none
    summary = run(table(vector_rows(users=USERS[:1], each=4)))
    assert (summary["changed"], summary["retrained"]) == (1, 2)


def test_a_few_newcomers_dont_retrain_a_whole_collection(run, table):
    run(table(vector_rows(users=[f"old-{n}" for n in range(6)])))
    summary = run(table(vector_rows(users=["new"])))
    assert (summary["changed"], summary["retrained"]) == (1, 0)


def test_skipped_rows_are_told_by_line_whoever_skipped_them(run, lines, held):
    ada, ben = Person("ada"), Person("ben")
    rows = [{"user": "ada", **sample} for sample in ada.typings(7)] + [{"user": "ben", **ben.typing()}] * 2
    rows[1]["typing"] = ada.typing("another text")["typing"]
    rows[4]["user"] = ""
    summary = run(lines(rows), "--phrase", PHRASE, status=3)
    causes = [(row["place"], row["cause"].partition(":")[0]) for row in summary["skipped"]]
    assert causes == [(2, "wrong_text"), (5, "no user")]
    assert (summary["samples_needed"], held()["ada"][0], held()["ben"]) == ({"ben": 4}, 5, (1, None))


def test_impostors_rows_are_never_sent(run, lines, proxy):
    own = Person("ada").vectors(3)
    rows = [{"user": user, "genuine": 0, **Person("eve").vector()} for user in ("ada", "ben")]
    summary = run(lines(rows + [{"user": "ada", "genuine": 1, **sample} for sample in own]))
    assert (summary["users"], summary["impostor_samples"]) == (1, 2)
    assert [json.loads(request.body) for request in proxy.seen] == [{"samples": own}]


def test_an_illegal_id_costs_only_that_users_rows(run, table, held):
    illegal = ["a/b", "x" * 256, "bell\x07"]
    summary = run(table(vector_rows(users=[*illegal, "..", "علي ?"], sessions=1)), status=3)
    assert (summary["users_left_out"], set(held())) == (illegal, {"..", "علي ?"})
    assert [row["place"] for row in summary["skipped"]] == list(range(2, 11))
    for row, cause in zip(summary["skipped"][::3], ["no `/`", "255", "control characters"], strict=True):
        assert re.match(f"the user id.*{cause}", row["cause"])


def test_a_row_that_fails_a_request_costs_only_itself(run, lines, held):
    rows = [{"user": "ada", **sample} for sample in Person("ada").vectors(5)]
    rows[0]["finger"] = {"image": "", "dpi": 5}
    rows[3]["finger"] = {"image": "", "record": ""}
    summary = run(lines(rows), status=3)
    assert [(row["place"], row["cause"].partition(":")[0]) for row in summary["skipped"]] == [
        (1, "finger.dpi"),
        (4, "finger"),
    ]
    assert held() == {"ada": (3, None)}


def test_a_long_history_is_one_training_on_the_latest_rows(run, table, admin, name, held):
    rows = vector_rows(users=["ada"], sessions=1, each=1500)
    summary = run(table(rows), "--no-retrain")
    assert (summary["samples"], summary["older_samples"], held()) == (1000, 500, {"ada": (200, 1)})
    kept = admin.export_user(name, "ada").profiles["default"]["observations"]["vector"]
    assert kept[-1] == pytest.approx(rows[-1][3:])


def test_no_request_has_too_many_samples(run, lines, proxy):
    rows = [{"user": "ada", part: sample["x"]} for part in "ab" for sample in Person(part).vectors(600)]
    assert run(lines(rows), "--no-retrain")["samples"] == 1200
    assert [len(json.loads(request.body)["samples"]) for request in proxy.seen] == [1000, 200]


def test_no_request_has_too_many_bytes(run, tmp_path, proxy, admin, name):
    admin.put_collection(name, {"finger": {"kind": "fingerprint"}})
    (folder := tmp_path / "prints").mkdir()
    for number, mebibytes in enumerate([5, 13, 5, 5]):
        (folder / f"ada_{number}.iso").write_bytes(bytes([number]) * mebibytes * 2**20)
    summary = run(folder, status=3)
    sent = [json.loads(request.body)["samples"] for request in proxy.seen]
    assert [[base64.b64decode(one["finger"]["record"][:4])[0] for one in batch] for batch in sent] == [[0, 2], [3]]
    assert [row["place"] for row in summary["skipped"]] == [f"ada_{number}.iso" for number in range(4)]
    assert ["16 MiB" in row["cause"] for row in summary["skipped"]] == [False, True, False, False]


@pytest.mark.parametrize(
    ("inputs", "rows", "told"),
    [
        (VECTOR, vector_rows(), f"vector of 4 numbers.*vector of {SIZE} numbers.*--features"),
        (TYPING, vector_rows(), "vector of 4 numbers.*'open sesame'"),
        ({"typing": {"kind": "keystroke", "phrase": "7 keys!"}}, timing_rows(), "a5Ran.*7 keys!.*--phrase"),
        ({"typing": {"kind": "keystroke"}}, timing_rows(), "each user's own text"),
        ({"a": VECTOR["x"], "b": VECTOR["x"]}, vector_rows(size=SIZE), "--input"),
    ],
)
def test_a_file_that_doesnt_fit_is_stopped_before_anything_is_sent(run, table, admin, name, proxy, inputs, rows, told):
    before = admin.put_collection(name, inputs)
    with pytest.raises(OwnhandError, match=f"doesn't fit.*{told}"):
        run(table(rows))
    assert (proxy.seen, admin.get_collection(name)) == ([], before)


def gait_rows(user, *columns):
    values = {"stride": 1.3, "cadence": 112, "sway": 0.4, "lean": 7}
    return [["user", *columns], *([user, *(values[name.lower()] + n for name in columns)] for n in (0, 0.25, 0.5))]


@pytest.fixture
def first_vector(admin, name):
    return lambda user: admin.export_user(name, user).profiles["default"]["observations"]["vector"][0]


@pytest.mark.parametrize("made_by_hand", [False, True])
def test_a_second_files_columns_are_matched_by_name(run, table, admin, name, first_vector, made_by_hand):
    declared = {"vector": {"kind": "vector", "size": 3}}
    if made_by_hand:
        admin.put_collection(name, declared)
    run(table(gait_rows("ada", "stride", "cadence", "sway")))
    assert admin.put_collection(name, declared).inputs["vector"]["columns"] == ["stride", "cadence", "sway"]
    run(table(gait_rows("ben", "Sway", "stride", "cadence")))
    assert first_vector("ben") == pytest.approx([1.3, 112, 0.4])
    with pytest.raises(OwnhandError, match=r"columns lean, which aren't among .* stride, cadence, sway"):
        run(table(gait_rows("cleo", "stride", "cadence", "lean")))
    with pytest.raises(OwnhandError, match="columns f0, f1, f2, which aren't among"):
        run(table(vector_rows(size=3)))


def test_the_names_of_columns_go_when_the_size_changes(admin, name):
    admin.put_collection(name, {"x": {"kind": "vector", "size": 2, "columns": ["a", "b"], "min_samples": 4}})
    changed = admin.put_collection(name, {"x": {"kind": "vector", "size": 3}}).inputs["x"]
    assert (changed.get("columns"), changed["min_samples"]) == (None, 4)


@pytest.mark.parametrize("scope", ["admin", "enroll"])
def test_columns_that_cannot_be_matched_need_their_order_given(run, table, admin, name, first_vector, scope):
    admin.put_collection(name, {"vector": {"kind": "vector", "size": 3}})
    admin.enrol(name, "ada", [{"vector": [1.5, 100, 0.7]}])
    key, file = admin.create_key([scope]).key, table(gait_rows("ben", "sway", "stride", "cadence"))
    with pytest.raises(OwnhandError, match="--features sway,stride,cadence"):
        run(file, key=key)
    run(file, "--features", "stride,cadence,sway", key=key)
    assert first_vector("ben") == pytest.approx([1.3, 112, 0.4])
    assert ("columns" in admin.get_collection(name).inputs["vector"]) == (scope == "admin")


@pytest.mark.parametrize("scope", ["admin", "enroll"])
@pytest.mark.parametrize("keys", ["other", "12345"])
def test_another_phrase_of_the_same_length_is_refused(run, table, admin, name, held, scope, keys):
    admin.put_collection(name, {"typing": {"kind": "keystroke", "phrase": "first"}})
    key = admin.create_key([scope]).key
    with pytest.raises(OwnhandError, match="doesn't fit"):
        run(table(timing_rows(each=5, keys=list(keys))), key=key)
    assert not any(state and state[0] for state in held().values())
    assert run(table(timing_rows(each=5, keys=list("first"))), key=key)["enrolled"] == 3


def test_a_folder_of_photographs_makes_nothing(run, tmp_path, admin, name):
    for number in range(4):
        (folder := tmp_path / "photos" / f"person-{number % 2}").mkdir(parents=True, exist_ok=True)
        Image.radial_gradient("L").rotate(10 * number).convert("RGB").save(folder / f"{number}.jpg")
    with pytest.raises(OwnhandError, match=r"No collection was made.*fingerprint.*4 of the 4"):
        run(tmp_path / "photos")
    with pytest.raises(CollectionNotFound):
        admin.get_collection(name)


def test_a_collections_inputs_can_come_from_a_file_each(run, table, admin, name):
    admin.put_collection(name, {"face": {"kind": "vector", "size": 4}, "word": {"kind": "keystroke", "phrase": "abcz"}})
    assert run(table(vector_rows()), "--profile", "phone", status=3)["samples_needed"] == dict.fromkeys(USERS, 5)
    assert run(table(timing_rows(each=5, keys=list("1234"))), "--profile", "phone", "--phrase", "abcz")["enrolled"] == 3
    assert list(admin.get_user(name, "ada").profiles) == ["phone"]


def test_an_enroll_key_fills_a_collection_that_is_there(run, table, admin, name, held):
    key, file = admin.create_key(["enroll"], collections=[name]).key, table(vector_rows(size=SIZE, each=10))
    with pytest.raises(OwnhandError, match="only an admin key can create it"):
        run(file, key=key)
    admin.put_collection(name, VECTOR)
    with pytest.raises(OwnhandError, match=r"doesn't fit.*--input"):
        run(file, key=key)
    with pytest.raises(OwnhandError, match="`enroll` scope"):
        run(file, key=admin.create_key(["verify"]).key)
    assert held() == {}
    summary = run(file, "--input", "x", key=key)
    assert (summary["enrolled"], summary["retrained"]) == (3, 0)


def test_an_enroll_key_with_another_phrase_stops_early(run, table, admin, name, proxy):
    admin.put_collection(name, TYPING)
    file = table(event_rows({f"user-{n}": [list("let me in")] * 10 for n in range(30)}))
    with pytest.raises(OwnhandError, match=r"doesn't fit.*wrong_text"):
        run(file, "--jobs", 1, key=admin.create_key(["enroll"]).key)
    assert len(proxy.seen) < 30


def test_after_an_outage_it_can_be_run_again(run, table, proxy, held, monkeypatch):
    monkeypatch.setattr(importing, "RETRIES", 1)
    file = table(vector_rows())
    proxy.script = [LOSE, PASS, *[Canned(502)] * 4]
    with pytest.raises(OwnhandError, match="after 1 of 3 users: run it again"):
        run(file, "--jobs", 1)
    proxy.script = []
    assert run(file)["enrolled"] == 3
    assert [samples for samples, _ in held().values()] == [6, 6, 6]


def test_ctrl_c_ends_it_even_if_the_service_hangs(run, table, proxy, name, held):
    file = table(vector_rows())
    proxy.script = [PASS, STALL]
    command = [*OWNHAND, "import", file, "--collection", name, "--url", proxy.url, "--key", ADMIN_KEY, "--jobs", "1"]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job inherits it ignored
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed)
    try:
        wait_for(lambda: len(proxy.seen) == 2)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    finally:
        process.kill()
    assert (process.returncode, "ada" in held()) == (130, False)
    assert run(file)["enrolled"] == 3


def test_a_mistake_gives_one_line(service, table):
    command = [*OWNHAND, "import", table(vector_rows()), "--collection", "c", "--url", service.url, "--key", "wrong"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (1, "", "ownhand: This API key is unknown or revoked.\n")


@pytest.mark.parametrize(("file", "users"), [("cmu", 51), ("iiitbh", 12), ("bksd-phrase", 35)])
def test_published_files_load_as_they_are(run, data_dir, file, users):
    assert run(data_dir / f"keystroke/{file}.csv", "--no-retrain")["enrolled"] == users


def test_imported_signatures_verify(run, table, admin, name):
    run(table(point_rows(USERS, each=5)))
    assert admin.verify(name, "ada", {"signature": Signer(2).sign(9)}).decision == "accept"


def test_an_optional_input_is_added_beside_typing(run, table, admin, name):
    run(table(timing_rows(each=6)))
    run(table(point_rows(USERS, each=5)), "--optional", "signature")
    inputs = admin.get_collection(name).inputs
    assert {key: bool(one.get("optional")) for key, one in inputs.items()} == {"typing": False, "signature": True}


def test_the_manuals_commands_print_what_it_says(service, tmp_path):
    environment = {"OWNHAND_URL": service.url, "OWNHAND_KEY": ADMIN_KEY}
    racing = re.compile("Templates retrained.*\n")  # the service's own retraining may get there first
    examples = zip(blocks("docs/guides/import.md", "sh"), blocks("docs/guides/import.md", "text"), (3, 0), strict=True)
    for commands, printed, status in examples:
        output = run_shell(f"set +e\n{commands}test $? = {status}", tmp_path, environment)
        assert racing.sub("", output) == racing.sub("", printed)


def test_a_terminal_gets_a_progress_bar(service, table, name):
    terminal = {"OWNHAND_URL": service.url, "OWNHAND_KEY": ADMIN_KEY, "TTY_COMPATIBLE": "1", "TERM": "xterm"}
    shown = CliRunner().invoke(app, ["import", str(table(vector_rows())), "--collection", name], env=terminal).stderr
    assert "Enrolling" in shown and "3/3" in shown
