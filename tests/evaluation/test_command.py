import gzip
import json
import shlex
import subprocess
import sys

import pytest
import typer
from typer.testing import CliRunner

from ownhand.cli.evaluate import evaluate
from tests.support.manual import ROOT, blocks
from tests.support.prints import Finger, iso_record
from tests.support.signatures import point_rows
from tests.support.tables import as_csv, form_rows, timing_rows, vector_rows, write

HOSTILE = ["<img src=x onerror=alert(1)>", "{{ 7*7 }}", "$x^2$ [/red]"]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    app = typer.Typer()
    app.command()(evaluate)
    return lambda *arguments: CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)


def test_json_is_all_that_is_printed(run, tmp_path):
    data = write(tmp_path / "typing.csv", timing_rows(each=12, keys=list("12345"), per_ms=1))
    found = json.loads(
        run(data, "--json", "--enrol", 6, "--unit", "ms", "--phrase", "open\\n", "--target-fmr", 0.05).stdout
    )
    assert found["eer_interval"][0] <= found["eer"] <= found["eer_interval"][1] <= 1
    assert (found["inputs"]["typing"]["phrase"], found["counts"]["enrol"]) == ("open\n", 6)
    assert found["plain"]["name"] == "scaled Manhattan"
    assert [point["target_fmr"] for point in found["targets"]] == [0.2, 0.1, 0.05, 0.03, 0.01, 0.005, 0.001]
    assert (tmp_path / found["report"]).read_text().startswith("<!doctype html>")


def test_signatures_are_held_against_time_warping(run, tmp_path):
    found = json.loads(run(write(tmp_path / "points.csv", point_rows(each=8)), "--json", "--no-report").stdout)
    assert (found["plain"]["name"], found["counts"]["tested_users"], found["eer"]) == ("dynamic time warping", 3, 0)


@pytest.mark.parametrize("autofilled", [range(7, 12), range(2, 12)], ids=["later", "mostly"])
def test_an_attempt_may_lack_only_an_optional_input(run, tmp_path, autofilled):
    data = write(tmp_path / "form.csv", form_rows(users=3, each=12, autofilled=autofilled))
    arguments = data, "--json", "--no-report", "--enrol", 6
    counts = json.loads(run(*arguments, "--optional", "name").stdout)["counts"]
    assert (counts["genuine_attempts"], counts["unscored_genuine"]) == (18, 0)
    if autofilled[0] > 6:
        assert json.loads(run(*arguments).stdout)["counts"]["unscored_genuine"] == 15


def test_the_text_ends_with_the_answer_and_obeys_nothing_in_the_file(run, tmp_path):
    rows = [[*row, "[/red]\x1b[2J"] for row in vector_rows()]
    printed = run(write(tmp_path / "data.csv", rows), "--no-report").stdout
    assert r"[/red]\x1b[2J" in printed and "\x1b" not in printed
    assert printed.index("Real FMR") < printed.index("Will this work?")
    assert not list(tmp_path.glob("*.html"))


@pytest.mark.parametrize(
    "mistake",
    [
        ["--report", "data.csv"],
        ["--report", "no/such/folder.html"],
        *(["--target-fmr", rate] for rate in ("5", "0.9", "0", "nan")),
        ["--encoding", "hex"],
    ],
)
def test_a_bad_option_is_refused_and_the_data_is_untouched(run, tmp_path, mistake):
    data = write(tmp_path / "data.csv", vector_rows())
    before = data.read_bytes()
    result = run(data, *mistake)
    assert result.exit_code == 2 and mistake[0] in result.stderr
    assert data.read_bytes() == before


def test_the_report_needs_nothing_else_and_shows_ids_as_text(run, tmp_path, page):
    run(write(tmp_path / "data.csv", vector_rows(HOSTILE, each=8)), "--report", "out.html")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "out.html").as_uri())
    assert sorted(page.locator("td.text").all_inner_texts()) == sorted(HOSTILE)
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 4
    assert [url for url in requests if not url.startswith("data:")] == [page.url]


def test_the_reports_name_is_told_as_it_is(run, tmp_path):
    name = "[red]:smile:.html"
    assert run(write(tmp_path / "data.csv", vector_rows()), "--report", name).stderr == f"Wrote the report to {name}\n"


def test_files_that_differ_after_a_dot_get_a_report_each(run, tmp_path):
    run(write(tmp_path / "typings.2026-01.csv", vector_rows()))
    (tmp_path / "typings.2026-02.CSV.gz").write_bytes(gzip.compress(as_csv(vector_rows()).encode()))
    run("typings.2026-02.CSV.gz")
    reports = sorted(path.name for path in tmp_path.glob("*.html"))
    assert reports == ["typings.2026-01-report.html", "typings.2026-02-report.html"]


def test_a_terminal_gets_a_progress_bar(run, tmp_path, monkeypatch):
    data = write(tmp_path / "data.csv", vector_rows())
    assert run(data, "--no-report").stderr == ""
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    assert "Enrolling and testing" in run(data, "--no-report").stderr


def test_the_manuals_commands_run(run, tmp_path):
    write(tmp_path / "typings.csv", timing_rows(each=8))
    faces = (json.dumps({"user": row[0], "face": row[3:]}) for row in vector_rows()[1:])
    (tmp_path / "faces.jsonl.gz").write_bytes(gzip.compress("\n".join(faces).encode()))
    (tmp_path / "prints").mkdir()
    for finger in range(2):
        for press in range(5):
            (tmp_path / f"prints/{finger}_{press}.iso").write_bytes(iso_record(Finger(finger).minutiae(press)))

    (commands,) = blocks("docs/guides/evaluate.md", "sh")
    results = [run(*shlex.split(line.removeprefix("ownhand evaluate"))) for line in commands.splitlines()]
    assert [result.exit_code for result in results] == [0] * len(list(tmp_path.glob("*-report.html"))) == [0] * 3
    manual = (ROOT / "docs/guides/evaluate.md").read_text()
    found = json.loads(results[-1].stdout)
    fields = {*found, *found["counts"], *found["verdict"], *found["targets"][0], *found["comparison"][0]}
    assert [name for name in fields if f"`{name.removesuffix('_interval')}`" not in manual] == []


def test_the_command_is_defined_without_heavy_imports():
    code = "import sys, ownhand.cli.evaluate; print({'numpy', 'pydantic', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_accuracy_benchmark_prints_its_tables(data_dir):
    printed = subprocess.check_output(
        [sys.executable, "-m", "benchmarks.accuracy", data_dir, "iiitbh"], text=True, cwd=ROOT
    )
    rows = [line.strip("| ").split(" | ") for line in printed.splitlines() if line.startswith("| iiitbh")]
    assert len(rows) == 3 and rows[1][1:3] == ["900", "3,600"]
    assert float(rows[0][1].strip("*")) < float(rows[0][6])
