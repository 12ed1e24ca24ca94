"""What each release stored opens whole. Its templates are retrained, so its scores needn't stay."""

import pytest
from pydantic import TypeAdapter

from ownhand.inputs.kinds import AnyInput
from ownhand.matching.packing import FormatError
from ownhand.matching.template import Template, template_format
from ownhand.service.enrolment.retrain import queue_outdated
from ownhand.storage.store import Store
from tests.support.hosted import PUBLIC_URL
from tests.support.releases import FIRST_RELEASE, RELEASES, expected_of, field_of, install_database
from tests.support.server import Collection, ok, wait_for

every_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def check_everything_opens(site, expected):
    http = site.serve(OWNHAND_PUBLIC_URL=PUBLIC_URL).client(expected["api_key"])
    for path, fields in expected.get("answers", {}).items():
        assert {name: field_of(ok(http.get(path)), name) for name in fields} == fields
    assert ok(http.get("/oidc/jwks"))["keys"]
    ok(http.delete("/v1/webhook"))  # so that nothing is sent
    for name, stored in expected["collections"].items():
        collection = Collection(http, name)
        assert ok(collection.get())["users"] == 2
        attempts = collection.attempts()
        assert [
            {field: now[field] for field in then} for now, then in zip(attempts, stored["attempts"], strict=True)
        ] == (stored["attempts"])
        scores = ok(collection.post("/users/ada/score", {"samples": stored["probes"]}))
        owner, *strangers = scores["scores"]
        assert max(strangers) < min(owner, scores["threshold"])
        assert collection.verify("ada", stored["attempted"])["reason"] == "replay"
        collection.settle()
        version = collection.state("ada")["template_version"]
        assert collection.enrol("ada", stored["probes"][:1])["template_version"] == version + 1
        assert collection.state("ada")["profiles"]["default"]["samples"] == 7
        assert ok(collection.get("/users/bob/export"))["profiles"]["default"]["template"]
    assert site.run("erasures").stdout.count("erased") == len(expected["collections"])
    assert '"level":"error"' not in site.servers[0].log
    assert "unreadable" not in site.servers[0].log


@every_release
def test_the_database(site, release):
    install_database(site, release)
    check_everything_opens(site, expected_of(release))


@every_release
def test_the_backup(site, release):
    site.settings["OWNHAND_MASTER_KEYS"] = expected_of(release)["master_key"]
    done = site.run("restore", release / "backup")
    assert done.returncode == 0, done.stderr
    check_everything_opens(site, expected_of(release))


def test_outdated_templates_are_retrained_unasked_and_lockouts_stay(site):
    install_database(site, FIRST_RELEASE)
    expected = expected_of(FIRST_RELEASE)
    site.sql("UPDATE users SET rejects = 10, rejected_at = created_at WHERE name = 'ada'")
    versions = "SELECT user_id, template_version FROM profiles"
    before = dict(site.sql(versions))
    http = site.serve().client(expected["api_key"])
    wait_for(lambda: all(version > before[user] for user, version in site.sql(versions)), what="retraining")
    for name, stored in expected["collections"].items():
        assert Collection(http, name).verify("ada", stored["probes"][0])["reason"] == "disabled"


def test_an_outdated_template_is_retrained_before_its_next_use(site):
    install_database(site, FIRST_RELEASE)
    expected = expected_of(FIRST_RELEASE)
    site.run("migrate").check_returncode()
    queue_outdated(store := Store(site.as_settings()))
    store.database.close()
    assert site.sql("UPDATE profiles SET due_at = 1e12 WHERE due_at IS NOT NULL") == 12  # out of the trainers' reach
    vectors = Collection(site.serve().client(expected["api_key"]), "vector")
    version = vectors.state("ada")["template_version"]
    verdict = vectors.verify("ada", expected["collections"]["vector"]["probes"][0])
    assert (verdict["decision"], verdict["template_version"]) == ("accept", version + 1)


def test_a_template_of_the_first_release_is_never_read():
    for name, stored in expected_of(FIRST_RELEASE)["collections"].items():
        inputs = TypeAdapter(dict[str, AnyInput]).validate_python(stored["inputs"])
        with pytest.raises(FormatError, match="format"):
            Template.from_bytes((FIRST_RELEASE / f"{name}.template").read_bytes(), inputs)


@pytest.mark.parametrize("release", RELEASES[1:], ids=lambda folder: folder.name)
def test_a_later_template_gives_the_scores_that_it_gave_or_is_refused(release):
    """So whoever changes how a template is read must raise a version, and thereby have it retrained."""
    for name, stored in expected_of(release)["collections"].items():
        inputs = TypeAdapter(dict[str, AnyInput]).validate_python(stored["inputs"])
        packed = (release / f"{name}.template").read_bytes()
        if template_format(inputs) != stored["template_format"]:
            with pytest.raises(FormatError):
                Template.from_bytes(packed, inputs)
            continue
        probes = [{key: inputs[key].extract(value) for key, value in one.items()} for one in stored["probes"]]
        assert Template.from_bytes(packed, inputs).score(probes) == pytest.approx(stored["scores"], abs=1e-3)
