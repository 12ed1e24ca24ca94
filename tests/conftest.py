import os
import shutil
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import expect, sync_playwright
from threadpoolctl import threadpool_limits

from tests.support.browsers import ChromiumTab, FirefoxTab, started_firefox
from tests.support.needs import need
from tests.support.postgres import Postgres, find_binaries
from tests.support.server import Site

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("seeded")
expect.set_options(timeout=30_000)
os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}  # forks of `ownhand` have NumPy loaded already

SLOW_FOLDERS = ["operations", "web", "hosted", "examples", "project", "api", "cli", "client", "compatibility"]


def pytest_configure(config):
    config.option.loadscopereorder = False  # xdist would put the files with the most tests first, not the slowest


def pytest_collection_modifyitems(items):
    """Run the folders with the slowest files first, so that no worker is left with a long file at the end."""
    ranks = {folder: rank for rank, folder in enumerate(SLOW_FOLDERS)}
    items.sort(key=lambda item: ranks.get(item.path.parent.name, len(ranks)))


@pytest.fixture(scope="session", autouse=True)
def one_blas_thread():
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def data_dir():
    folder = os.environ.get("OWNHAND_TEST_DATA")
    need(folder and Path(folder).is_dir(), "the public data sets: set OWNHAND_TEST_DATA to their folder")
    return Path(folder)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    need(chromium, "Chromium on PATH")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium)
        yield launched
        launched.close()


@pytest.fixture
def page(browser):
    context = browser.new_context()
    yield context.new_page()
    context.close()


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    with started_firefox(tmp_path_factory.mktemp("firefox")) as driver:
        yield driver


@pytest.fixture(params=["chromium", "firefox"])
def tab(request):
    """Every test that uses a `tab` runs in both browsers."""
    if request.param == "chromium":
        return ChromiumTab(request.getfixturevalue("page"))
    return FirefoxTab(request.getfixturevalue("firefox"))


@pytest.fixture(scope="session")
def postgres():
    need(find_binaries(), "PostgreSQL's server programs")
    server = Postgres()
    yield server
    server.remove()


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def database(request):
    """Every test that uses a `site` or the `server` runs on both databases."""
    return request.param


@pytest.fixture(scope="session")
def new_site(request, tmp_path_factory):
    def make(database):
        url = request.getfixturevalue("postgres").new_database() if database == "postgresql" else None
        return Site(tmp_path_factory.mktemp("site"), url)

    return make


@pytest.fixture
def site(new_site, database):
    """An empty database with no server on it yet."""
    with closing(new_site(database)) as made:
        yield made


@pytest.fixture
def sqlite_site(new_site):
    with closing(new_site("sqlite")) as made:
        yield made


@pytest.fixture(scope="session")
def shared_sites(new_site):
    with ExitStack() as stack:
        yield cache(lambda database: stack.enter_context(closing(new_site(database))))


@pytest.fixture(scope="module")
def shared_site(shared_sites, database):
    return shared_sites(database)


@pytest.fixture(scope="module")
def server(shared_site):
    """A running service that tests share, each in collections of its own."""
    return shared_site.servers[0] if shared_site.servers else shared_site.serve()


@pytest.fixture(scope="module")
def replica(shared_site, server):
    """Another service on the same database."""
    return shared_site.servers[1] if shared_site.servers[1:] else shared_site.serve()
