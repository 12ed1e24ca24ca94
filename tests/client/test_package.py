import asyncio
import inspect
import os
import re
import subprocess
import sys
import traceback

import httpx
import pytest

import ownhand.client
from ownhand.client import AsyncClient, BadSetting, Client
from tests.support.manual import blocks
from tests.support.server import ADMIN_KEY

EXPORTS = """
InputState Watching Webhook WebhookNotFound WebhookWithSecret
AsyncClient Client Sample Decision Reason Scope
Attempt AuditRecord Collection Confirmation Enrolment Export Health Key Lockout LockoutState NewKey Period Profile
Retention Retraining ScoreBin Scores Skipped Statistics Turned User Verdict
Check NewCheck NewOidcClient OidcClient CheckNotFound ClientNotFound InvalidCode NotConfigured
ClientError BadSetting Outage ConnectionFailed TimedOut UnexpectedReply Unavailable InternalError
Refused Unauthorized Forbidden NotFound CollectionNotFound UserNotFound AttemptNotFound KeyNotFound NotEnrolled
CollectionInUse TooManyProfiles Damaged TooLarge InvalidRequest IdempotencyConflict NotInstalled
"""


def python(*arguments, **options):
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_exports_are_these():
    public = {name for name, value in vars(ownhand.client).items() if name[0] != "_" and not inspect.ismodule(value)}
    assert set(ownhand.client.__all__) == public == set(EXPORTS.split())


def test_nothing_of_the_server_is_imported():
    loaded = set(python("-c", "import sys, ownhand.client; print(*sys.modules)").split())
    assert not loaded & {"numpy", "fastapi", "sqlalchemy"}
    assert {name.split(".")[1] for name in loaded if name.startswith("ownhand.")} == {"client"}


def test_settings_come_from_arguments_then_the_environment(monkeypatch):
    monkeypatch.delenv("OWNHAND_URL", raising=False)
    monkeypatch.delenv("OWNHAND_KEY", raising=False)
    with pytest.raises(BadSetting, match="OWNHAND_KEY"):
        Client()
    monkeypatch.setenv("OWNHAND_KEY", f"{ADMIN_KEY}\n")
    assert repr(Client()) == "Client('http://127.0.0.1:8000')"
    monkeypatch.setenv("OWNHAND_URL", "http://localhost:1/auth/")
    assert AsyncClient().url == "http://localhost:1/auth"
    assert Client("http://localhost:2").url == "http://localhost:2"


@pytest.mark.parametrize(
    "setting",
    [
        *(
            {"url": url}
            for url in (ADMIN_KEY, "", "localhost:1", "http://", "http://localhost:x", "http://[::1]:99999")
        ),
        *({"url": url} for url in (f"http://a:{ADMIN_KEY}@localhost", f"http://localhost/?key={ADMIN_KEY}")),
        *({"key": key} for key in ("", f"{ADMIN_KEY}\nX: y", f"“{ADMIN_KEY}”")),
        {"timeout": 0},
        {"retries": -1},
    ],
)
def test_a_bad_setting_is_refused_without_showing_the_key(setting, monkeypatch):
    monkeypatch.setenv("OWNHAND_KEY", ADMIN_KEY)
    with pytest.raises(BadSetting) as refused:
        Client(**setting)
    assert ADMIN_KEY not in "".join(traceback.format_exception(refused.value))


def test_a_local_service_is_reached_past_the_environments_proxy(server, proxy, monkeypatch):
    for variable, value in {"http_proxy": proxy.url, "no_proxy": "", "NO_PROXY": ""}.items():
        monkeypatch.setenv(variable, value)
    with Client(server.url, ADMIN_KEY) as client:
        assert client.healthz().status == "ok"
    assert proxy.seen == []


def test_an_httpx_client_of_ones_own_is_used_and_left_open(proxy):
    with httpx.Client(headers={"X-Tenant": "a"}, trust_env=False) as http:
        with Client(proxy.url, ADMIN_KEY, http=http) as client:
            client.healthz()
        assert (proxy.seen[0].headers["X-Tenant"], http.is_closed) == ("a", False)


def test_a_call_without_await_isnt_true_but_works_as_a_task(server):
    async def use():
        async with AsyncClient(server.url, ADMIN_KEY) as client:
            forgotten = client.verify("c", "ada", {})
            with pytest.raises(TypeError, match="await"):
                bool(forgotten)
            forgotten.close()
            cancelled = asyncio.create_task(client.healthz())
            await asyncio.sleep(0)
            cancelled.cancel()
            return await asyncio.gather(cancelled, client.readyz(), return_exceptions=True)

    cancelled, ready = asyncio.run(use())
    assert (type(cancelled), ready.status) == (asyncio.CancelledError, "ok")


def test_the_manuals_code_runs_and_prints_what_it_says(server):
    environment = os.environ | {"OWNHAND_URL": server.url, "OWNHAND_KEY": ADMIN_KEY}
    for block in blocks("docs/reference/python-client.md", "python"):
        steady = block.replace("timeout=2,", "timeout=60,")
        printed = python("-W", "error", "-c", steady, env=environment)
        assert printed.splitlines() == re.findall(r"print\(.*\)  # (.*)", block)
