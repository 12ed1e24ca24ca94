import re
import stat

import pytest

from ownhand.storage.encryption.cipher import new_master_key
from tests.support.people import VECTOR, Person
from tests.support.server import OWNHAND, Site, failure, ok


def test_the_first_start_prints_an_admin_key_once(site):
    first = site.serve(OWNHAND_ADMIN_KEY=None)
    key = re.search(r"KEY=(\S+)", first.output)[1]
    assert first.http.get("/v1/keys").status_code == 401
    first.stop()
    second = site.serve(OWNHAND_ADMIN_KEY=None)
    assert key not in second.output + second.log + first.log
    assert len(ok(second.client(key).get("/v1/keys"))["items"]) == 1


def test_scores_are_the_same_after_a_restart(site):
    server, ada = site.serve(), Person("ada")
    faces, probes = server.collection(VECTOR), ada.vectors() + Person("eve").vectors()
    faces.enrol("ada", ada.vectors())
    before = faces.scores("ada", probes)
    server.kill()
    assert faces.through(site.serve(command=OWNHAND).http).scores("ada", probes) == before


def test_files_are_private(sqlite_site):
    sqlite_site.serve().collection(VECTOR)
    paths = [sqlite_site.data_dir, *sqlite_site.data_dir.iterdir()]
    assert {"ownhand.db", "ownhand.db-wal", "master.key"} <= {path.name for path in paths}
    assert [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


def test_it_refuses_a_schema_or_master_key_that_it_cannot_use(site):
    assert "ownhand migrate" in failure(site.run("serve", "--port", 0, "--no-migrate"))
    assert "upgraded" in site.run("migrate").stdout
    site.serve("--no-migrate").stop()
    assert "Wrong master key" in failure(site.run("serve", "--port", 0, OWNHAND_MASTER_KEYS=new_master_key()))
    site.sql("UPDATE alembic_version SET version_num = '9999'")
    assert "newer release" in failure(site.run("serve", "--port", 0))


def test_a_lost_key_file_is_not_replaced(sqlite_site):
    sqlite_site.run("keys", "list")
    (sqlite_site.data_dir / "master.key").unlink()
    assert "is missing" in failure(sqlite_site.run("serve", "--port", 0))
    assert not (sqlite_site.data_dir / "master.key").exists()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"OWNHAND_ADMIN_KEY": "s3cret"}, "24 characters"),
        ({"OWNHAND_MASTER_KEYS": "s3cret"}, "32 bytes"),
        ({"OWNHAND_DATABASE_URL": "mysql://me:s3cret@127.0.0.1/x"}, "postgresql://"),
        ({"OWNHAND_DATABASE_URL": "postgresql://me:s3cret@127.0.0.1/x"}, "OWNHAND_MASTER_KEYS is required"),
    ],
)
def test_a_bad_setting_is_one_line_that_keeps_the_secret(sqlite_site, settings, words):
    message = failure(sqlite_site.run("serve", "--port", 0, **settings))
    assert words in message
    assert "s3cret" not in message


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["serve", "--prot", "1"], "--port"),
        (["sevre"], "sevre"),
        (["keys", "create"], "--scope"),
        (["keys", "create", "--scope", "root"], "'admin'"),
        (["keys", "revoke", "nothing"], "no key"),
        (["restore", "no-such-file"], "no-such-file"),
    ],
)
def test_a_mistake_on_the_command_line_is_one_line(sqlite_site, arguments, words):
    if "revoke" in arguments:
        assert "new database" in sqlite_site.run("keys", "list").stderr
    assert words in failure(sqlite_site.run(*arguments))


def test_a_role_that_cannot_make_tables_is_one_line(new_site):
    site = new_site("postgresql")
    site.sql("CREATE ROLE visitor LOGIN")
    site.sql("REVOKE CREATE ON SCHEMA public FROM PUBLIC")
    url = site.database_url.replace("ownhand@", "visitor@")
    assert "permission denied" in failure(site.run("serve", "--port", 0, OWNHAND_DATABASE_URL=url))


def test_a_port_in_use_is_one_line(sqlite_site):
    port = sqlite_site.serve().url.rsplit(":", 1)[1]
    assert "in use" in failure(sqlite_site.run("serve", "--port", port))


def test_help_loads_none_of_the_heavy_libraries(sqlite_site):
    done = sqlite_site.run("--help", command=OWNHAND, PYTHONPROFILEIMPORTTIME="1")
    assert "serve" in done.stdout
    assert not re.findall(r"\| +(numpy|fastapi|sqlalchemy|pandas|pydantic|httpx)$", done.stderr, re.MULTILINE)


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_it_refuses_a_database_that_cannot_hold_every_user_id(postgres, tmp_path, encoding):
    assert "ENCODING 'UTF8'" in failure(Site(tmp_path, postgres.new_database(encoding)).run("serve", "--port", 0))


def test_a_terminal_that_cannot_show_a_character_gets_the_rest(sqlite_site):
    sqlite_site.run("keys", "create", "--scope", "verify", "--name", "zoë")
    done = sqlite_site.run("keys", "list", command=OWNHAND, PYTHONIOENCODING="ascii")
    assert (done.returncode, "zo?" in done.stdout) == (0, True)
