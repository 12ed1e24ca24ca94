import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from ownhand.errors import OwnhandError
from ownhand.service.lifecycle.rotation import rotate
from ownhand.service.names import Address
from ownhand.service.runtime.runtime import Runtime
from ownhand.service.runtime.startup import open_store
from ownhand.service.verification.verify import verify
from ownhand.storage.encryption.cipher import new_master_key
from tests.support.people import VECTOR, Person, enrol_crowd
from tests.support.server import failure, ok, refused

SEALED = " UNION ALL ".join(f"SELECT sealed FROM {table}" for table in ("users", "parts", "attempt_samples", "replies"))


def key_ids(site):
    return {sealed[1:9] for (sealed,) in site.sql(SEALED) if sealed}


def rotate_under_load(site, faces, person):
    done, decisions = threading.Event(), []

    def load():
        while len(decisions) < (100 if done.is_set() else 20_000):  # enough that one reject decides nothing
            reply = faces.post(f"/users/{person.name}/verify", {"sample": person.vector()})
            decisions.append(ok(reply)["decision"])
            if len(decisions) % 20 == 1:
                faces.enrol("latecomer", [Person(f"late-{len(decisions)}").vector()])

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(load)
        result = site.run("rotate")
        done.set()
        running.result()
    assert result.returncode == 0, result.stderr
    assert decisions.count("accept") > 0.9 * len(decisions)


def test_rotation_while_serving_frees_the_old_key(site):
    old, new = new_master_key(), new_master_key()
    site.settings["OWNHAND_MASTER_KEYS"] = old
    outdated = site.serve()
    faces = outdated.collection(VECTOR)
    ada, bob = enrol_crowd(faces, 2)
    body, headers = {"sample": bob.vector()}, {"Idempotency-Key": "k"}
    verdict = ok(faces.post(f"/users/{bob.name}/verify", body, headers=headers))
    assert "new key first" in failure(site.run("rotate"))
    before = key_ids(site)
    assert site.run("keys", "list", OWNHAND_MASTER_KEYS=f"{new_master_key()},{old}").returncode == 0
    ok(outdated.http.get("/readyz"))  # a key that sealed nothing isn't needed

    outdated.stop()
    outdated = site.serve(OWNHAND_MASTER_KEYS=f"{old},{new}", OWNHAND_TRAINERS="1")
    site.settings["OWNHAND_MASTER_KEYS"] = f"{new},{old}"
    server = site.serve()
    assert "Wrong master key" in failure(site.run("serve", "--port", 0, OWNHAND_MASTER_KEYS=new))
    rotate_under_load(site, faces.through(server.http), ada)

    behind = faces.through(outdated.http)
    refused(behind.post(f"/users/{ada.name}/verify", {"sample": ada.vector()}), 503, "unavailable")
    refused(behind.post("/users/new/samples", {"samples": ada.vectors()}), 503, "unavailable")
    refused(outdated.http.get("/readyz"), 503, "unavailable")
    assert len(key_ids(site)) == 1
    assert key_ids(site) != before

    faces = faces.through(site.serve(OWNHAND_MASTER_KEYS=new).http)
    assert ok(faces.post(f"/users/{bob.name}/verify", body, headers=headers)) == verdict
    assert faces.confirm(bob.name, verdict) == {"learned": True}
    assert faces.verify(ada.name, ada.vector())["decision"] == "accept"


def test_with_a_key_file_rotation_makes_the_key_and_needs_no_restart(sqlite_site):
    faces = sqlite_site.serve().collection(VECTOR)
    (ada,) = enrol_crowd(faces, 1)
    key_file = sqlite_site.data_dir / "master.key"
    old = key_file.read_text().strip()
    rotate_under_load(sqlite_site, faces, ada)
    new, kept = key_file.read_text().strip().split(",")
    assert kept == old
    faces = faces.through(sqlite_site.serve(OWNHAND_MASTER_KEYS=new).http)
    assert faces.verify(ada.name, ada.vector())["decision"] == "accept"


def test_rotating_after_a_restore_makes_a_new_key(sqlite_site, tmp_path):
    enrol_crowd(sqlite_site.serve().collection(VECTOR), 1)
    for command in (["backup", tmp_path / "b"], ["rotate"], ["restore", tmp_path / "b", "--replace"], ["rotate"]):
        sqlite_site.run(*command).check_returncode()
    assert len((sqlite_site.data_dir / "master.key").read_text().split(",")) == 3


def test_an_interrupted_rotation_resumes(site):
    server = site.serve()
    faces = server.collection(VECTOR)
    for number in range(60):
        faces.auto(f"user-{number}", Person(f"user-{number}").vector())
    server.stop()
    if site.database_url:
        site.settings["OWNHAND_MASTER_KEYS"] = f"{new_master_key()},{site.settings['OWNHAND_MASTER_KEYS']}"

    def interrupt(_done, _total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        rotate(open_store(site.as_settings()), interrupt)
    halfway = key_ids(site)
    assert len(halfway) == 2
    assert "Encrypted 70 values" in site.run("rotate").stdout
    assert key_ids(site) < halfway


def test_a_restore_during_a_rotation_keeps_the_old_key_needed(sqlite_site, tmp_path):
    server = sqlite_site.serve()
    enrol_crowd(server.collection(VECTOR), 1)
    server.stop()
    sqlite_site.run("backup", tmp_path / "backup").check_returncode()

    def restore(_done, _total):
        sqlite_site.run("restore", tmp_path / "backup", "--replace").check_returncode()

    with pytest.raises(OwnhandError, match="again"):
        rotate(open_store(sqlite_site.as_settings()), restore)
    new = (sqlite_site.data_dir / "master.key").read_text().split(",")[0]
    assert "Wrong master key" in failure(sqlite_site.run("serve", "--port", 0, OWNHAND_MASTER_KEYS=new))


def test_the_first_use_of_a_new_key_can_be_by_many_verifies_at_once(site):
    old = site.settings["OWNHAND_MASTER_KEYS"] = new_master_key()
    faces = site.serve().collection(VECTOR)
    crowd = enrol_crowd(faces, 3)
    faces.settle()

    async def verify_all():
        runtime = Runtime(open_store(site.as_settings()))
        bodies = {person.name: json.dumps({"sample": person.vector()}).encode() for person in crowd}
        calls = (verify(runtime, Address(faces.name, name), body, b"k", auto=False) for name, body in bodies.items())
        try:
            return await asyncio.gather(*calls)
        finally:
            await runtime.driver.close()

    site.settings["OWNHAND_MASTER_KEYS"] = f"{new_master_key()},{old}"
    assert [verdict["decision"] for verdict in asyncio.run(verify_all())] == ["accept"] * 3
