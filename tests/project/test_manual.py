import json
import re
import shutil

import pytest

from benchmarks.conditions.__main__ import TABLES as CONDITIONS
from ownhand.api.problems import STATUS_OF, Problem
from ownhand.settings import Settings
from ownhand.storage.encryption.cipher import KeyRing
from scripts import licences
from tests.support.manual import ROOT, blocks, run_shell
from tests.support.needs import need
from tests.support.people import VECTOR, Person
from tests.support.server import ADMIN_KEY, ok

PAGES = [
    path.relative_to(ROOT) for pattern in ("*.md", "docs/**/*.md", "examples/**/*.md") for path in ROOT.glob(pattern)
]


def block_with(page, words):
    (found,) = (block for block in blocks(page, "sh") if words in block)
    return found


@pytest.mark.parametrize("page", ["README.md", "docs/guides/try-it.md"])
def test_the_first_curl_session_gives_what_it_says(page, shared_sites, tmp_path):
    need(shutil.which("curl"), "curl")
    site = shared_sites("sqlite")
    server = site.servers[0] if site.servers else site.serve()
    session = "".join(block for block in blocks(page, "sh") if block.startswith("api"))
    script = session.replace("localhost:8000", server.url)
    _, *replies = run_shell(script, tmp_path, {"KEY": ADMIN_KEY}).splitlines()
    promised = re.findall(r"^# (.*)", session, re.MULTILINE)
    assert len(promised) == 3
    for words, reply in zip(promised, replies, strict=True):
        assert words in reply


def test_the_key_commands(sqlite_site, tmp_path):
    key, *listing = run_shell(
        block_with("docs/reference/api.md", "keys create"), tmp_path, sqlite_site.environment()
    ).splitlines()
    assert key.split("_")[1] in listing[1]


def test_the_backup_and_move_commands(sqlite_site, postgres, tmp_path):
    faces, ada, url = sqlite_site.serve().collection(VECTOR), Person("ada"), postgres.new_database()
    faces.enrol("ada", ada.vectors())
    for words in ("--erasures", "move.backup"):
        script = block_with("docs/guides/production.md", words)
        assert "Restored 1 user" in run_shell(script, tmp_path, sqlite_site.environment(POSTGRES_URL=url))
    keys = (sqlite_site.data_dir / "master.key").read_text()
    moved = faces.through(sqlite_site.serve(OWNHAND_DATABASE_URL=url, OWNHAND_MASTER_KEYS=keys).http)
    assert moved.verify("ada", ada.vector())["decision"] == "accept"


def test_the_compose_recipe_makes_every_secret_that_the_file_requires(tmp_path):
    need(shutil.which("openssl"), "openssl")
    run_shell(block_with("docs/guides/production.md", ".env").partition("docker compose")[0], tmp_path, {})
    secrets = dict(line.split("=", 1) for line in (tmp_path / ".env").read_text().splitlines())
    variables = set(re.findall(r"\$\{(\w+)(..)", (ROOT / "docker-compose.yml").read_text()))
    assert variables == {(name, ":?") for name in secrets}
    KeyRing.parse(secrets["OWNHAND_MASTER_KEYS"])
    Settings(admin_key=secrets["OWNHAND_ADMIN_KEY"])


def test_the_manual_names_every_setting_and_error_code(sqlite_site):
    api, settings = ((ROOT / "docs/reference" / page).read_text() for page in ("api.md", "settings.md"))
    assert [code for code in STATUS_OF if f"`{code}`" not in api] == []
    assert [name for name in Settings.model_fields if f"`OWNHAND_{name.upper()}`" not in settings] == []
    collection, problem = blocks("docs/reference/api.md", "json")
    Problem.model_validate_json(problem)
    http, spelt_out = sqlite_site.serve().http, json.loads(collection)
    defaults = ok(http.put("/v1/collections/defaults", json={"inputs": spelt_out.pop("inputs")}))
    assert {name: defaults[name] for name in spelt_out} == spelt_out
    ok(http.put("/v1/collections/both", json=json.loads(*blocks("docs/reference/inputs.md", "json"))))


def test_the_table_of_contents_lists_every_page():
    docs = ROOT / "docs"
    contents = (docs / "README.md").read_text()
    assert [page for page in docs.glob("*/*.md") if f"]({page.relative_to(docs)})" not in contents] == []


def test_the_source_names_only_pages_that_exist():
    sources = (path for folder in ("app", "benchmarks", "examples/login") for path in (ROOT / folder).rglob("*.py"))
    named = {page for source in sources for page in re.findall(r"docs/[\w/-]+\.md", source.read_text())}
    assert named and [page for page in named if not (ROOT / page).exists()] == []


def test_the_list_of_licences_is_current():
    assert licences.table() in (ROOT / "docs/reference/licences.md").read_text(), "Run: python -m scripts.licences"


def test_every_condition_has_its_table():
    page = (ROOT / "docs/design/conditions.md").read_text()
    assert re.findall(r"<!-- (\S+): written by .* -->\n\n\|", page) == list(CONDITIONS)


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", (ROOT / page).read_text()):
        path = (ROOT / page).parent / target if target else ROOT / page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings], target
