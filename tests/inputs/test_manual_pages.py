"""The commands on the manual's pages about typing and fingerprints."""

import csv
import gzip
import json
import re
import shlex
from itertools import islice

from tests.support.manual import ROOT, blocks, run_shell
from tests.support.prints import Finger, encoded, image_file
from tests.support.server import ADMIN_KEY

USER_COLUMNS = {"cmu.csv": 0, "iiitbh.csv": 0, "bksd-phrase.csv": -1, "greyc-web.csv.gz": 0, "aalto.csv.gz": 0}


def copy_first_people(source, target, column, count=6):
    opener = gzip.open if source.suffix == ".gz" else open
    with opener(source, "rt", newline="") as whole, opener(target, "wt", newline="") as part:
        header, *rows = islice(csv.reader(whole), 20_000)
        people = list(dict.fromkeys(row[column] for row in rows))[:count]
        csv.writer(part).writerows([header, *(row for row in rows if row[column] in people)])


def run_benchmark(command, folder):
    return run_shell(command.replace("DATA_FOLDER", shlex.quote(str(folder))), ROOT, {})


def test_the_typing_benchmarks_print_every_published_row(data_dir, tmp_path):
    def labels(text):
        return re.findall(r"^\| (.*?) \|", text, re.MULTILINE)

    (tmp_path / "keystroke").mkdir()
    for name, column in USER_COLUMNS.items():
        copy_first_people(data_dir / "keystroke" / name, tmp_path / "keystroke" / name, column)
    (command,) = blocks("docs/design/conditions.md", "sh")
    printed = run_benchmark(f"{command.strip()} untidy-typing missing-timings free-text replays", tmp_path)
    page = (ROOT / "docs/design/conditions.md").read_text()
    assert labels(printed) == labels(page[page.index("## Untidy typing") : page.index("## Touch")])


def test_the_fingerprint_benchmark_prints_its_table(data_dir, tmp_path):
    (folder := tmp_path / "fingerprint/fvc2002-db1").mkdir(parents=True)
    for record in (data_dir / "fingerprint/fvc2002-db1").glob("10[12]_[1-5].iso"):
        (folder / record.name).symlink_to(record)
    (command,) = re.findall(
        r"`(python -m benchmarks.fingerprints.speed .*?)`", (ROOT / "docs/reference/fingerprints.md").read_text()
    )
    rows = [line.split()[0] for line in run_benchmark(command, tmp_path).splitlines()[2:]]
    assert rows == ["fvc2002-db1", "genuine", "strangers", "all"]


def test_the_fingerprint_session_enrols_images_and_accepts_a_record(sqlite_site, tmp_path):
    (session,) = blocks("docs/reference/fingerprints.md", "sh")
    api = re.search(r"^api\(\).*\n", (ROOT / "README.md").read_text(), re.MULTILINE)[0]
    finger = Finger(1)
    # Small images: one argument of a command holds 128 KiB at most.
    first, *others = (encoded(image_file(finger.grey(press), "JPEG", quality=30)) for press in range(3))
    elided = {
        "localhost:8000": sqlite_site.serve().url,
        "iVBORw0…": first,
        "Rk1SACAy…": finger.record(3)["record"],
        "…": ", ".join(json.dumps({"finger": {"image": image}}) for image in others),
    }
    script = api + session
    for short, full in elided.items():
        script = script.replace(short, full)
    _, enrolment, verdict = map(json.loads, run_shell(script, tmp_path, {"KEY": ADMIN_KEY}).splitlines())
    assert (enrolment["status"], verdict["decision"]) == ("enrolled", "accept")
