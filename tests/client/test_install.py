"""The client's own distribution, built and installed outside the checkout."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.support.manual import ROOT
from tests.support.server import ADMIN_KEY

ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
PROGRAM = """
import sys
from ownhand.client import Client, UserNotFound

with Client(sys.argv[1], sys.argv[2]) as client:
    print(client.auto(sys.argv[3], "ada", {"x": list(range(24))}).model_dump()["decision"])
    try:
        client.get_user(sys.argv[3], "nobody")
    except UserNotFound as error:
        print(error.code, type(error).__module__)
"""
# mypy's strict mode fails on an ignore that isn't needed, so each shows that the mistake on its line is caught.
TYPED = """
from typing import assert_type
from ownhand.client import AsyncClient, Client, User, Verdict

def blocking(client: Client) -> None:
    verdict = assert_type(client.verify("c", "u", {"x": [1.0]}, profile="p"), Verdict)
    assert_type(next(client.list_users("c")), User)
    client.verify("c", "u")  # type: ignore[call-arg]
    client.verify("c", 7, {})  # type: ignore[arg-type]
    client.put_collection("c", lockout={"afetr": 3})  # type: ignore[arg-type]
    print(verdict.decision == "accepted")  # type: ignore[comparison-overlap]

async def awaiting(client: AsyncClient) -> None:
    assert_type(await client.verify("c", "u", {}), Verdict)
    assert_type(await anext(client.list_users("c")), User)
    client.erase_user("c", "u")  # type: ignore[unused-coroutine]
"""


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def uv(folder, *arguments):
    return run(folder, Path(sys.executable).with_name("uv"), "--quiet", *arguments)


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheels")
    uv(folder, "build", ROOT / "clients/python", "--out-dir", ".")  # through a source archive, so that is checked too
    uv(folder, "build", ROOT, "--wheel", "--out-dir", ".")
    return {wheel.name.partition("-")[0]: wheel for wheel in folder.glob("*.whl")}


def test_the_client_works_alone_and_beside_the_server(wheels, server, name, tmp_path):
    def pip(action, *arguments):
        return uv(tmp_path, "pip", action, "--python", "venv", *arguments)

    def used_package():
        decision, code, module = run(tmp_path, "venv/bin/python", "use.py", server.url, ADMIN_KEY, name).split()
        assert (decision, code) == ("enrolling", "user_not_found")
        return module.removesuffix(".errors")

    (tmp_path / "use.py").write_text(PROGRAM)
    uv(tmp_path, "venv", "venv", "--python", sys.executable)
    pip("install", "--constraint", ROOT / "requirements/run.txt", wheels["ownhand_client"])
    installed = {package["name"] for package in json.loads(pip("list", "--format", "json"))}
    assert len(installed) <= 14
    assert "numpy" not in installed
    assert used_package() == "ownhand_client"
    (tmp_path / "typed.py").write_text(TYPED)
    run(tmp_path, sys.executable, "-m", "mypy", "--strict", "--python-executable", "venv/bin/python", "typed.py")

    pip("install", "--no-deps", wheels["ownhand"])
    assert used_package() == "ownhand.client"
    pip("uninstall", "ownhand")
    assert used_package() == "ownhand_client"


def test_the_distributions_share_no_file(wheels):
    client, server = (set(ZipFile(wheels[name]).namelist()) for name in ("ownhand_client", "ownhand"))
    assert client & server == set()
    assert "ownhand/py.typed" in client
    assert "ownhand/client/py.typed" in server


def test_the_packages_agree_on_versions():
    server, client = (
        tomllib.loads((ROOT / folder / "pyproject.toml").read_text()) for folder in ("", "clients/python")
    )
    node = json.loads((ROOT / "clients/node/package.json").read_text())
    assert server["project"]["version"] == client["project"]["version"] == node["version"]
    assert set(client["project"]["dependencies"]) < set(server["project"]["dependencies"])
