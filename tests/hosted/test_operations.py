import asyncio
import json
import shutil
import ssl
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from aiosmtpd.smtp import AuthResult
from pydantic import ValidationError

from ownhand.service.checks import mail
from ownhand.service.oidc import signing_keys
from ownhand.service.runtime.startup import open_store
from ownhand.settings import Settings
from ownhand.storage.encryption.cipher import new_master_key
from tests.support.hosted import EITHER, PUBLIC_URL, RETURN_URL, Visitor, mail_server
from tests.support.hosted.relying_party import Party
from tests.support.manual import blocks, run_shell
from tests.support.needs import need
from tests.support.people import TYPING, Person
from tests.support.server import failure, ok, refused


def test_it_is_all_off_without_a_public_address(sqlite_site):
    server = sqlite_site.serve()
    refused(server.collection(TYPING).post("/users/ada/checks", {"return_url": RETURN_URL}), 409, "not_configured")
    for path in ("/.well-known/openid-configuration", "/oidc/jwks", "/check/a"):
        refused(server.http.get(path), 404, "not_found")
    program = "import sys, ownhand.cli.server as s; s.application(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], env=sqlite_site.environment(), text=True).split()
    assert not {"authlib", "joserfc", "smtplib"} & set(loaded)


def test_secrets_are_encrypted_and_outlive_a_rotation_and_a_backup(site, new_site, mailbox, tmp_path):
    old, new = new_master_key(), new_master_key()
    site.settings |= {"OWNHAND_PUBLIC_URL": PUBLIC_URL, "OWNHAND_MASTER_KEYS": old} | mailbox.settings
    server = site.serve()
    logins = server.collection(EITHER)
    party, revoked = Party(server, logins), Party(server, logins)
    visitor = party.visit("ada", email="private@mail.example")
    visitor.give(Person("ada").typing())
    code, keys = mailbox.codes("private@mail.example")[-1], ok(party.http.get("/oidc/jwks"))
    assert [one["email"] for one in ok(logins.get("/users/ada/export"))["checks"]] == ["private@mail.example"]
    rows = [
        row for table in ("checks", "secrets", "oidc_clients", "audit") for row in site.sql(f"SELECT * FROM {table}")
    ]
    for secret in ("private@", code, "PRIVATE KEY", party.secret, visitor.path.rpartition("/")[2]):
        assert secret not in repr(rows) + server.log

    server.stop()
    assert site.run("rotate", OWNHAND_MASTER_KEYS=f"{new},{old}").returncode == 0
    site.settings["OWNHAND_MASTER_KEYS"] = new
    assert site.run("backup", tmp_path / "backup").returncode == 0
    server = site.serve()
    party.http = server.client(key=None)
    visitor.http = server.http
    visitor.do("code", code=code), visitor.do("skip")
    party.token(visitor, "ada")
    assert [one["email"] for one in ok(logins.through(server.http).get("/users/ada/export"))["checks"]] == [None]

    ok(server.http.delete(f"/v1/oidc/clients/{revoked.id}"))
    (tmp_path / "erasures").write_text(site.run("erasures").stdout)
    moved = new_site("sqlite")
    moved.settings |= {"OWNHAND_PUBLIC_URL": PUBLIC_URL, "OWNHAND_MASTER_KEYS": new}
    assert moved.run("restore", tmp_path / "backup", "--erasures", tmp_path / "erasures").returncode == 0
    assert [one.revoked_at is None for one in moved.sql("SELECT * FROM oidc_clients ORDER BY created_at")] == [
        True,
        False,
    ]
    assert [len(moved.sql(f"SELECT * FROM {table}")) for table in ("checks", "code_usage", "consents")] == [0, 0, 1]
    site.servers.append(server := moved.serve())
    assert ok(server.http.get("/oidc/jwks")) == keys
    party.http = server.client(key=None)
    assert "OWNHAND_SMTP_URL" in party.push("ada").json()["error_description"]


def test_a_restore_that_drops_a_collection_revokes_its_clients(sqlite_site, tmp_path):
    server = sqlite_site.serve()
    kept = Party(server, server.collection(EITHER))
    sqlite_site.run("backup", tmp_path / "backup").check_returncode()
    Party(server, server.collection(EITHER))
    sqlite_site.run("restore", tmp_path / "backup", "--replace").check_returncode()
    assert sqlite_site.sql("SELECT id FROM oidc_clients WHERE revoked_at IS NULL") == [(kept.id,)]


def test_signing_keys_rotate_by_themselves(sqlite_site, monkeypatch):
    store = open_store(sqlite_site.as_settings(), upgrade=True)
    first = signing_keys.load(store)
    assert signing_keys.load(store) == first
    monkeypatch.setattr(signing_keys.time, "time", lambda: first.rotated_at + 91 * 86_400)
    second = signing_keys.load(store)
    assert (second.previous, second.current) == (first.current, first.upcoming)
    store.database.close()


def test_the_manuals_commands(shared_sites, tmp_path):
    shared_site = shared_sites("sqlite")
    server = shared_site.servers[0] if shared_site.servers else shared_site.serve()
    server.collection(EITHER, name="login")
    (script,) = (block for block in blocks("docs/guides/openid-connect.md", "sh") if "clients create" in block)
    made = dict(line.split("=") for line in run_shell(script, tmp_path, shared_site.environment()).split())
    assert made["client_secret"].startswith("ownhand_oidc_")
    assert shared_site.run("clients", "revoke", made["client_id"]).returncode == 0
    assert json.loads(shared_site.run("clients", "list", "--json").stdout)[-1]["revoked_at"]
    assert made["client_id"] in shared_site.run("clients", "list").stdout
    assert (
        shared_site.run("clients", "rotate-signing-keys").stdout.split()[-1][:-1] in server.http.get("/oidc/jwks").text
    )
    wrong = shared_site.run("clients", "create", "--collection", "login", "--redirect-uri", "http://site.example/")
    assert "HTTPS" in failure(wrong)

    definition = json.loads(*blocks("docs/guides/hosted-page.md", "json"))
    check = ok(server.collection(definition["inputs"]).post("/users/ada/checks", {"return_url": RETURN_URL}))
    assert Visitor(server, check["url"]).view["step"] == "consent"


@pytest.mark.parametrize(
    "wrong",
    [
        {"public_url": "http://check.example"},
        {"public_url": "check.example"},
        {"public_url": "https://check.example/?a"},
        {"privacy_url": "javascript:alert(1)"},
        {"site_name": "a\nb"},
        {"logo": __file__},
        {"smtp_url": "mail.example:25", "mail_from": "a@b.example"},
        {"smtp_url": "smtp://mail.example:port", "mail_from": "a@b.example"},
        {"smtp_url": "smtp://mail.example"},
        {"smtp_url": "smtp://mail.example", "mail_from": "Example"},
    ],
)
def test_a_wrong_setting_stops_the_start(wrong):
    with pytest.raises(ValidationError):
        Settings(**wrong)


def test_mail_goes_over_tls_to_a_server_whose_certificate_holds(tmp_path, monkeypatch):
    need(shutil.which("openssl"), "openssl")
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=mail"
    )
    subprocess.run([*command.split(), "-addext", "subjectAltName=IP:127.0.0.1"], cwd=tmp_path, check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    monkeypatch.setattr(mail, "is_loopback", lambda _: False)  # as if the test's server were another host

    def send(url):
        settings = Settings(smtp_url=url, mail_from='"Café, Inc." <a@site.example>')
        sending = mail.send_code(settings, "b@mail.example", "Café", "12345678")
        with ThreadPoolExecutor() as pool:  # Playwright may have a loop running in this thread
            pool.submit(asyncio.run, sending).result()

    def check_login(_server, _session, _envelope, _mechanism, given):
        return AuthResult(success=(given.login, given.password) == (b"a@b", b"p:/w"))

    with (
        mail_server() as plain,
        mail_server(tls_context=tls, authenticator=check_login, auth_required=True) as upgrading,
        mail_server(ssl_context=tls) as wrapped,
    ):
        secure = [f"smtp://a%40b:p%3A%2Fw@127.0.0.1:{upgrading.port}", f"smtps://127.0.0.1:{wrapped.port}"]
        for url in [f"smtp://127.0.0.1:{plain.port}", *secure]:
            with pytest.raises(OSError, match=r"STARTTLS|certificate verify failed"):
                send(url)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert"))
        for url in [f"smtp+insecure://127.0.0.1:{plain.port}", *secure]:
            send(url)
        assert [one.codes("b@mail.example") for one in (plain, upgrading, wrapped)] == [["12345678"]] * 3
