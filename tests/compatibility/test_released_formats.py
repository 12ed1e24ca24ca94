"""What each release stored opens whole. A folder named for a version holds its database, backup and templates."""

import gzip
import json
from pathlib import Path

import pytest
from pydantic import TypeAdapter

from ownhand.inputs.kinds import AnyInput
from ownhand.matching.template import Template
from tests.support.server import Collection, ok

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/expected.json"))
CLOSE = 1e-3  # processors round differently


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param, json.loads((request.param / "expected.json").read_text())


def check_everything_opens(site, expected):
    http = site.serve().client(expected["api_key"])
    for name, stored in expected["collections"].items():
        collection = Collection(http, name)
        assert ok(collection.get())["users"] == 2
        assert collection.scores("ada", stored["probes"]) == pytest.approx(stored["scores"], abs=CLOSE)
        assert collection.attempts() == stored["attempts"]
        assert collection.verify("ada", stored["attempted"])["reason"] == "replay"
        version = collection.state("ada")["template_version"]
        assert collection.enrol("ada", stored["probes"][:1])["template_version"] == version + 1
        assert collection.state("ada")["profiles"]["default"]["samples"] == 7
    assert site.run("erasures").stdout.count("erased") == len(expected["collections"])
    assert "unreadable" not in site.servers[0].log


def test_there_is_a_release_to_open():
    assert RELEASES


def test_the_database(sqlite_site, release):
    folder, expected = release
    sqlite_site.settings["OWNHAND_MASTER_KEYS"] = expected["master_key"]
    sqlite_site.data_dir.mkdir()
    (sqlite_site.data_dir / "ownhand.db").write_bytes(gzip.decompress((folder / "ownhand.db.gz").read_bytes()))
    check_everything_opens(sqlite_site, expected)


def test_the_backup(site, release):
    folder, expected = release
    site.settings["OWNHAND_MASTER_KEYS"] = expected["master_key"]
    site.run("restore", folder / "backup").check_returncode()
    check_everything_opens(site, expected)


def test_the_templates(release):
    folder, expected = release
    for name, stored in expected["collections"].items():
        inputs = TypeAdapter(dict[str, AnyInput]).validate_python(stored["inputs"])
        template = Template.from_bytes((folder / f"{name}.template").read_bytes(), inputs)
        probes = [{key: inputs[key].extract(value) for key, value in probe.items()} for probe in stored["probes"]]
        assert template.score(probes).tolist() == pytest.approx(stored["scores"], abs=CLOSE)
