"""The npm package, packed and installed outside the checkout. The programs that use it are in node/."""

import json
import os
import re
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from ownhand.api.problems import STATUS_OF
from ownhand.web.pages import STATIC
from tests.support.browsers import ChromiumTab
from tests.support.manual import ROOT, blocks
from tests.support.needs import need
from tests.support.server import ADMIN_KEY

PAGE = "docs/reference/node.md"
SOURCE = ROOT / "clients/node"
QUIET = ("--no-audit", "--no-fund", "--prefer-offline")


def run(folder, *command, **environment):
    done = subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    """A copy of the package's folder, with its build tools."""
    need(shutil.which("npm"), "Node.js and npm")
    clone = tmp_path_factory.mktemp("clone")
    shutil.copytree(STATIC, clone / "app/ownhand/web/static")
    folder = shutil.copytree(SOURCE, clone / "clients/node", ignore=shutil.ignore_patterns("node_modules", "dist"))
    run(folder, "npm", "ci", "--ignore-scripts", *QUIET)
    return folder


@pytest.fixture(scope="module")
def project(package, tmp_path_factory):
    """A user's project, with the tarball installed, and its programs and the manual's checked by tsc."""
    folder = shutil.copytree(Path(__file__).with_name("node"), tmp_path_factory.mktemp("user") / "project")
    run(package, "npm", "pack", "--pack-destination", folder)
    run(folder, "npm", "install", *QUIET, *folder.glob("*.tgz"))
    for index, block in enumerate(blocks(PAGE, "ts")):
        (folder / f"manual-{index}.ts").write_text(block)
    options = ("--strict", "--module", "nodenext", "--target", "es2022", "--skipDefaultLibCheck")
    run(folder, package / "node_modules/.bin/tsc", *options, *folder.glob("*.ts"))
    return folder


@pytest.fixture
def node(project, server):
    return lambda *arguments, **more: run(
        project, "node", *arguments, OWNHAND_URL=server.url, OWNHAND_KEY=ADMIN_KEY, **more
    )


def test_the_types_are_those_of_the_openapi_document(package, server):
    run(package, "node", "generate.js", server.url)
    is_current = (package / "src/api.ts").read_text() == (SOURCE / "src/api.ts").read_text()
    assert is_current, "The API has changed. With the service running, run `npm run generate` in clients/node."
    codes = set(re.findall(r'^  \| "(\w+)"', (SOURCE / "src/errors.ts").read_text(), re.MULTILINE))
    assert codes == {*STATUS_OF, "bad_setting", "connection_failed", "timed_out", "unexpected_reply"}


def test_the_lock_file_names_no_registry():
    assert '"resolved"' not in (SOURCE / "package-lock.json").read_text()


@pytest.mark.parametrize("program", ["calls.js", "retries.js"])
def test_the_client(node, program):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))  # ours, and not listening
        report = node("--test-reporter=tap", program, CLOSED_URL=f"http://127.0.0.1:{held.getsockname()[1]}")
    assert re.search(r"^# pass [1-9]", report, re.MULTILINE)


def test_the_manuals_first_program_prints_what_it_says(node):
    assert node("manual-0.js").splitlines() == re.findall(r"console.log\(.*\); // (.*)", blocks(PAGE, "ts")[0])


def test_every_entry_loads_on_a_server_and_with_require(node):
    names = {"": "Client", "/recorder": "recordForm", "/pin-pad": "pinPad", "/signature-pad": "signaturePad"}
    script = ";".join(f"console.log(typeof require('ownhand{entry}').{name})" for entry, name in names.items())
    assert node("--input-type=commonjs", "--eval", script).split() == ["function"] * 4


def test_a_bundled_page_records_samples_that_the_service_takes(package, project, node, page, server):
    bundle = run(project, package / "node_modules/.bin/esbuild", "page.ts", "--bundle", "--minify")
    page.set_content('<form><input name="typing" autofocus></form><div id="pin"></div><div id="signature"></div>')
    page.add_script_tag(content=bundle)
    page.focus("input")
    ChromiumTab(page).type("sesame")
    for at, digit in enumerate("258013"):
        page.get_by_role("button", name=digit).click(delay=40 + 13 * at)
    paper = page.get_by_role("img", name="Sign above")
    paper.scroll_into_view_if_needed()
    box = paper.bounding_box()
    assert box["height"] == pytest.approx(300, abs=2)  # so its styles apply
    page.mouse.move(box["x"] + 50, box["y"] + 150)
    page.mouse.down()
    for step in range(30):
        page.mouse.move(box["x"] + 50 + 15 * step, box["y"] + 100 + step * step % 97)
    page.mouse.up()

    kinds = {"typing": "keystroke", "pin": "keystroke", "signature": "signature"}
    collection = server.collection({name: {"kind": kind} for name, kind in kinds.items()})
    script = f"""
        const client = new (require("ownhand").Client)();
        client.enrol("{collection.name}", "ada", [{json.dumps(page.evaluate("sample()"))}]);
    """
    node("--input-type=commonjs", "--eval", script)
    inputs = collection.state("ada")["profiles"]["default"]["inputs"]
    assert {name: state["samples"] for name, state in inputs.items()} == dict.fromkeys(kinds, 1)
