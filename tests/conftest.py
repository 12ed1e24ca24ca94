import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import sync_playwright
from threadpoolctl import threadpool_limits

from tests.support.needs import need
from tests.support.postgres import Postgres, find_binaries
from tests.support.server import Site

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("seeded")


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


@pytest.fixture(scope="session")
def postgres():
    need(find_binaries(), "PostgreSQL's server programs")
    server = Postgres()
    yield server
    server.remove()


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def new_database(request):
    """Every test that uses a `site` or the `server` runs on both databases."""
    return request.getfixturevalue("postgres").new_database if request.param == "postgresql" else lambda: None


@pytest.fixture
def site(new_database, tmp_path):
    """An empty database with no server on it yet."""
    with closing(Site(tmp_path / "site", new_database())) as made:
        yield made


@pytest.fixture
def sqlite_site(tmp_path):
    with closing(Site(tmp_path / "sqlite-site")) as made:
        yield made


@pytest.fixture(scope="session")
def shared_site(new_database, tmp_path_factory):
    with closing(Site(tmp_path_factory.mktemp("site"), new_database())) as made:
        yield made


@pytest.fixture(scope="session")
def server(shared_site):
    """A running service that tests share, each in collections of its own."""
    return shared_site.serve()


@pytest.fixture(scope="session")
def replica(shared_site, server):
    """Another service on the same database."""
    return shared_site.serve()
